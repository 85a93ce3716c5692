"""A range of releases tells what holds at its target."""

import pytest
from osv_records import START, record


def breaking(text):
    return f"# Breaking changes\n\n- {text}"


def titles(world, span):
    return [change["title"] for change in world.json("changes", "widget", span)["changes"]]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (breaking("PyTorch 2.9 is now required"), breaking("PyTorch 2.10 is now required")),
        (breaking("Drop support for Python 3.9"), breaking("Drop support for Python 3.10")),
        (
            breaking("The default of `level` in `widget.export` changes from `17` to `18`"),
            breaking("The default of `level` in `widget.export` changes from `18` to `20`"),
        ),
        ("# Deprecations\n\n- `widget.legacy` is deprecated", breaking("Remove `widget.legacy`")),
        ("# Known issues\n\n- Loading hangs (#7)", "# Bug fixes\n\n- Fix the hang on loading (#7)"),
    ],
)
def test_a_later_change_takes_the_place_of_an_earlier_one(world, services, earlier, later):
    for version, notes in (("1.0.0", "- Tidy"), ("1.1.0", earlier), ("1.2.0", later)):
        services.release(f"v{version}", notes)
    world.run()
    assert len(titles(world, "1.0.0..1.1.0")) == 1
    assert titles(world, "1.0.0..1.2.0") == titles(world, "1.1.0..1.2.0")
    assert world.sql("SELECT replaced_in FROM changes WHERE version = '1.1.0'") == [("1.2.0",)]


def test_changes_on_other_subjects_all_stay(world, services):
    services.release("v1.1.0", breaking("CUDA 12.6 is now required"))
    services.release("v1.2.0", breaking("PyTorch 2.10 is now required"))
    world.run()
    assert len(titles(world, "1.0.0..1.2.0")) == 2


def test_requirements_advisories_and_markdown(world, services):
    for version, needs in (("1.0.0", ["gear>=1", "cog"]), ("1.1.0", ["gear>=2"]), ("1.2.0", ["gear>=3"])):
        services.release(f"v{version}", breaking(f"Remove `widget.f{version[2]}` for @all <b>"))
        services.wheel("widget", version, requires=needs, core_metadata=True)
        lines = "".join(f"Requires-Dist: {line}\n" for line in needs)
        services.files[f"/files/widget-{version}-py3-none-any.whl.metadata"] = f"Name: widget\n{lines}"
    services.advisories["widget"] = [
        record("CVE-1", START, {"fixed": "1.1.0"}),
        record("CVE-2", START, {"fixed": "1.0.0"}),
        record("CVE-3", START),
    ]
    world.run()
    found = world.json("changes", "widget", "1.0.0..1.2.0")
    assert [advisory["id"] for advisory in found["advisories"]] == ["CVE-1"]
    text = world.cli("changes", "widget", "1.0.0..1.2.0", "--format", "markdown").stdout
    assert "- **Requirements:** `no longer cog`, `gear>=3 (was >=1)`" in text.replace(" and ", ", ")
    assert "- **Security:** fixes 1 advisory" in text
    assert "`widget.f2`" in text
    assert "@all" not in text


def test_a_view_tells_what_evidence_each_release_has(world, services):
    services.release("v1.0.0", "- Tidy")
    for version in ("1.0.0", "1.1.0"):
        services.wheel("widget", version, "def f(): ...\n")
    world.run()
    assert world.sql("SELECT version, has_notes, wheels_since FROM release_evidence ORDER BY sort_key") == [
        ("1.0.0", 1, None),
        ("1.1.0", 0, "1.0.0"),
    ]
