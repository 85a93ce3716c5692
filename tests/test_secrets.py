"""No secret in an address is shown or stored."""

import base64
import sqlite3
from contextlib import closing

import pytest
from conftest import NOTES, ROOT, SOURCES

from tracker.addresses import hide_secrets

SECRET = "sesame"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at http://me:sesame@host/r.txt, which", "at http://host/r.txt, which"),
        ("https://sesame@host:8080", "https://host:8080"),
        ("https://me:ses/a@me@host/simple/", "https://host/simple/"),
        ("cut at https://me:sesame", "cut at https://…"),
        ("(https://host/sesame/team/simple/acme/)", "(https://host/…/simple/acme/)"),
        ("https://host/sesame/", "https://host/…"),
        ("https://host/t/sesame/acme-1.0.whl?sig=sesame#sesame", "https://host/…/acme-1.0.whl"),
        ("`acme @ git+https://sesame@host/o/acme.git@v1`", "`acme @ git+https://host/…/acme.git@v1`"),
        ("app/http:/me:sesame@host/r.txt", "app/http:/host/r.txt"),
        ("socks5h://me:sesame@[::1]:1080", "socks5h://[::1]:1080"),
        ("https://host/repos/o/r/releases?page=2 answered", "https://host/repos/o/r/releases answered"),
        ("Start it with https://", "Start it with https://"),
    ],
)
def test_what_is_shown_of_an_address(text, shown):
    assert hide_secrets(text) == hide_secrets(shown) == shown


def stored(world):
    return [
        file.name for file in world.data.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()
    ]


@pytest.mark.parametrize("format_", ["text", "json", "markdown", "sarif", "github"])
def test_addresses_in_files_of_pins(world, services, monkeypatch, format_):
    services.wheel("widget", "1.0.0", "def old(): ...")
    services.wheel("widget", "2.0.0")
    address = services.url.replace("://", f"://me:{SECRET}@")
    lines = [
        f"-r {address}/r.txt",
        f"gadget @ git+{address}/o/gadget.git",
        f"-e {address}/x",
        f"!! {address}",
    ]
    world.write("app/requirements.txt", "\n".join(["widget==1.0.0", *lines]))
    world.write("app/a.py", "import gadget, widget\nwidget.old()")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(world.write("summary.md", "")))
    done = world.cli("check", "app", "--format", format_, status=1)
    shown = done.stdout + done.stderr + (world.root / "summary.md").read_text("utf-8")
    assert ("r.txt" in shown, SECRET in shown, stored(world)) == (True, False, [])


def test_a_token_in_the_path_of_the_index(world, services, monkeypatch):
    def behind_the_token(handler):
        handler.path = handler.path.replace(f"/{SECRET}", "")
        handler.answer()

    services.faults[f"^/{SECRET}/"] = behind_the_token
    services.wheel("widget", "1.0.0", "def old(): ...")
    services.wheel("widget", "2.0.0")
    for file in services.index["widget"]:
        file["url"] = f"/{SECRET}{file['url']}?signature={SECRET}"
    monkeypatch.setenv("XDG_CACHE_HOME", str(world.root / "uvs-own"))
    monkeypatch.setenv("TRACKER_INDEX_URL", f"{services.url}/{SECRET}/simple/")
    world.configure(SOURCES + "  absent: {github: acme/widget}\n")
    world.write("app/a.py", "import widget\nwidget.old()")
    commands = ["run", "status", "status --connect", "status --connect --format json"]
    commands += ["check app --from widget==1.0.0", "check app --from absent==1.0 --to absent==2.0"]
    shown = "".join(
        done.stdout + done.stderr for done in (world.cli(*c.split(), status=None) for c in commands)
    )
    assert "`widget.old` is gone" in shown and "/…/simple/absent/ answered 404" in shown
    assert (SECRET in shown, stored(world)) == (False, [])


def test_logins_for_a_page_the_api_and_the_site(world, services, monkeypatch):
    address = services.url.replace("://", f"://me:{SECRET}@")
    services.files["/notes.html"] = '<a href="2.0.0.html">2.0.0</a>'
    services.files["/2.0.0.html"] = "<body><h2>Breaking changes</h2><p>Remove <code>wiki.old</code></p>"
    services.release("v2.0.0", NOTES)
    world.configure(
        SOURCES
        + f"  wiki: {{index: false, page: {{url: '{address}/notes.html', links: a, selector: body}}}}\n"
    )
    monkeypatch.setenv("TRACKER_GITHUB_API", address)
    monkeypatch.setenv("TRACKER_BASE_URL", address)
    assert world.run().failed == {}
    logins = {
        seen.headers["Authorization"] for seen in services.seen if "html" in seen.path or "repos" in seen.path
    }
    assert logins == {"Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()}
    assert (world.sql("SELECT count(*) FROM changes WHERE package = 'wiki'"), stored(world)) == ([(1,)], [])


def test_a_token_that_format_2_stored_goes(world):
    url = f"https://host/{SECRET}/widget-2.0.0-py3-none-any.whl"
    listing = f'{{"version": "2.0.0", "wheels": {{"any": {{"filename": "w.whl", "url": "{url}"}}}}}}'
    world.data.mkdir()
    with closing(sqlite3.connect(world.data / "tracker.db")) as connection, connection:
        connection.executescript((ROOT / "tests/formats/2.sql").read_text("utf-8"))
        connection.execute("UPDATE release_rows SET listing = ? WHERE version = '2.0.0'", [listing])
    world.cli("run", "--offline")
    assert stored(world) == ["tracker.db.format-2.bak"]
    wheels = "SELECT json_extract(listing, '$.wheels.any.filename') FROM release_rows WHERE version = '2.0.0'"
    assert world.sql(wheels) == [("w.whl",)]
