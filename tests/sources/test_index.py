import pytest
from conftest import NOTES

from tracker.config import indexes


def test_a_dropped_python_or_platform_is_a_change(world, services):
    for tags in ("cp39-cp39-win_amd64", "cp313-cp313t-win_amd64", "cp312-cp312-macosx_11_0_universal2"):
        services.upload(f"widget-1.0.0-{tags}.whl")
    for tags in ("cp312-cp312-win_amd64", "cp312-cp312-macosx_14_0_arm64"):
        services.upload(f"widget-2.0.0-{tags}.whl")
    services.release("v2.0.0", NOTES)
    world.run()
    assert sorted(world.sql("SELECT title, evidence FROM changes WHERE effect = 'platform'")) == [
        ("Drop support for Python 3.9", '["notes", "wheel"]'),
        ("Python 3.13t is no longer supported", '["wheel"]'),
        ("There are no longer wheels for macos-x86_64", '["wheel"]'),
    ]


def test_a_release_that_is_still_uploading_drops_nothing_yet(world, services):
    services.upload("widget-1.0.0-py3-none-any.whl", requires_python=">=3.9")
    services.upload(
        "widget-1.1.0-py3-none-any.whl", requires_python=">=3.10", upload_time="2026-03-04T11:50:00Z"
    )
    world.run()
    assert world.sql("SELECT title FROM changes") == []
    world.run(days_later=1)
    assert world.sql("SELECT title FROM changes") == [
        ("Python 3.9 is no longer supported; the minimum is Python 3.10",)
    ]


def test_the_html_form(world, services):
    services.files["/simple/widget/"] = (
        '<a href="../../f/widget-1.0-py3-none-any.whl#sha256=ab" data-requires-python="&gt;=3.9">'
        "widget-1.0-py3-none-any.whl</a>"
        '<a href="/f/widget-1.1.tar.gz" data-yanked="">widget-1.1.tar.gz</a>'
        '<a href="/f/x.exe">widget-0.1.win32.exe</a>'
    )
    world.run()
    assert world.sql(
        "SELECT version, yanked, requires_python FROM releases WHERE version >= '1' ORDER BY 1"
    ) == [
        ("1.0.0", 0, ">=3.9"),
        ("1.1.0", 1, None),
    ]


def test_a_version_without_notes_is_missing(world, services):
    services.release("v1.0.0", "- Tidy")
    for version in ("1.0.0", "1.2.0", "1.3.0rc1"):
        services.upload(f"widget-{version}-py3-none-any.whl")
    world.run()
    assert world.json("changes", "widget", "1.0.0..")["missing"] == ["1.2.0"]


def test_the_indexs_password_is_sent_to_it_and_never_stored(world, services, monkeypatch):
    monkeypatch.setenv("TRACKER_INDEX_URL", services.url.replace("//", "//me:sesame@") + "/simple")
    services.upload("widget-1.0.0-py3-none-any.whl")
    world.run()
    assert {seen.path for seen in services.seen if seen.headers["Authorization"]} == {"/simple/widget/"}
    assert not any(b"sesame" in file.read_bytes() for file in world.data.rglob("*") if file.is_file())


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "PIP_CONFIG_FILE"])
def test_the_users_own_index_is_the_default(world, monkeypatch, variable):
    for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    url = "https://mirror.example/simple"
    file = world.write("pip.conf", f"[global]\nindex-url = {url}\n")
    monkeypatch.setenv(variable, str(file) if "FILE" in variable else url)
    assert indexes.find(None, None)[-1].url == url
