"""A package needs no settings: its repository, tags and notes are found."""

import pytest
import wheels
import yaml
from conftest import NOTES

UNCONFIGURED = "tracker: 1\npackages:\n  widget: {}\n"
HOME = "Project-URL: Source, https://github.com/acme/widget\n"
CODE = "def squash(x): ...\n"
PAGE = """\
What's new in {version} (March 1, 2026)
==========================================

Backwards incompatible changes
------------------------------

- :func:`widget.squash` now returns different values for negative input (:issue:`{number}`)
"""
CHANGELOG = "# 2.0.0\n\n" + NOTES.replace("# ", "## ") + "\n# 1.0.0\n\n- The first release\n"


@pytest.fixture
def unconfigured(world):
    world.configure(UNCONFIGURED)
    return world


def publish(services, metadata=HOME, versions=("1.0.0", "2.0.0")):
    for version in versions:
        services.wheel("widget", version, CODE, metadata=metadata)


def commit_pages(services, versions=("1.0.0", "2.0.0")):
    for version in versions:
        services.commit(f"doc/whatsnew/v{version}.rst", PAGE.format(version=version, number=version[0] * 2))


def with_notes(world):
    return [row[0] for row in world.sql("SELECT version FROM releases WHERE has_notes ORDER BY sort_key")]


def test_notes_in_releases(unconfigured, services):
    publish(services)
    services.release("v2.0.0", NOTES)
    assert unconfigured.run().failed == {}
    assert with_notes(unconfigured) == ["2.0.0"]
    [location] = unconfigured.json("status")["notes"]
    assert (location["github"], location["places"]) == ("acme/widget", ["GitHub releases"])
    assert "acme/widget" in unconfigured.cli("status", status=None).stdout


def test_notes_in_a_series_of_files_and_a_new_one_is_news(unconfigured, services):
    publish(services)
    commit_pages(services)
    services.release("v2.0.0", "See https://acme.example/whatsnew/v2.0.0.html")
    unconfigured.run()
    assert unconfigured.sql("SELECT version, effect, symbols FROM changes WHERE declared ORDER BY 1") == [
        ("1.0.0", "silent", '["widget.squash"]'),
        ("2.0.0", "silent", '["widget.squash"]'),
    ]
    publish(services, versions=["3.0.0"])
    commit_pages(services, ["3.0.0"])
    services.seen.clear()
    unconfigured.run(days_later=1)
    assert services.paths(r"\.rst$") == ["/repos/acme/widget/contents/doc/whatsnew/v3.0.0.rst"]
    assert not services.paths("/git/trees/")
    assert any(entry.title.startswith("widget 3.0.0") for entry in unconfigured.feed("releases"))


def test_notes_in_the_source_archive(unconfigured, services):
    publish(services, metadata="")
    services.upload("widget-2.0.0.tar.gz", wheels.source_archive("widget", "2.0.0", {"NEWS.md": CHANGELOG}))
    assert unconfigured.run().failed == {}
    assert with_notes(unconfigured) == ["1.0.0", "2.0.0"]
    assert unconfigured.json("status")["notes"][0]["places"] == ["NEWS.md in the source archive"]


def test_metadata_leads_to_no_other_address(unconfigured, services):
    publish(services, metadata=f"Project-URL: Changelog, {services.url}/elsewhere/CHANGELOG.md\n")
    [message] = unconfigured.run().failed
    assert "Give 'github: owner/name'" in message
    assert not services.paths("elsewhere")


def test_a_stated_repository_corrects_a_wrong_guess(unconfigured, services):
    publish(services)
    services.release("v1.0.0", "- Tidy")
    services.release("v2.0.0", NOTES, repo="acme/right")
    unconfigured.run()
    unconfigured.configure(UNCONFIGURED.replace("{}", "{github: acme/right}"))
    unconfigured.run()
    assert "2.0.0" in with_notes(unconfigured)
    assert unconfigured.json("status")["notes"][0]["github"] == "acme/right"


@pytest.mark.parametrize(
    ("settings", "ours", "theirs"),
    [
        ("{}", "py-{}", "rs-0.{}"),
        ("{}", "widget-v{}", "v{}"),
        ("{github: acme/widget, tags: 'b-{version}'}", "b-{}", "a-{}"),
    ],
)
def test_the_packages_own_tags_among_others(world, services, settings, ours, theirs):
    world.configure(UNCONFIGURED.replace("{}", settings))
    publish(services)
    for version in ("1.0.0", "2.0.0"):
        services.release(ours.format(version), "- Remove `widget.ours`")
        services.release(theirs.format(version), "- Remove `widget.theirs`\n" + NOTES)
    world.run()
    assert world.sql("SELECT version, title FROM changes ORDER BY 1") == [
        ("1.0.0", "Remove `widget.ours`"),
        ("2.0.0", "Remove `widget.ours`"),
    ]


def test_a_check_finds_the_notes_of_its_range_and_keeps_them(world, services):
    world.configure("tracker: 1\npackages:\n  other: {github: acme/other}\n")
    publish(services, versions=("1.0.0", "2.0.0", "3.0.0"))
    commit_pages(services, ("1.0.0", "2.0.0", "3.0.0"))
    project = world.write("project/a.py", "import widget\n\nwidget.squash(-1)\n").parent
    arguments = "check", project, "--from", "widget==1.0.0", "--to", "widget==2.0.0"
    [finding] = world.json(*arguments)["findings"]
    assert (finding["change"]["id"], finding["line"]) == ("widget-2.0.0-22", 3)
    assert not services.paths("v3.0.0.rst")
    services.seen.clear()
    assert world.json(*arguments)["findings"] == [finding]
    assert not services.paths("^/repos")
    assert finding["change"]["title"] in world.cli("changes", "widget", "1.0.0..2.0.0").stdout


def test_init_tracks_what_a_project_uses_and_overwrites_nothing(world, services):
    publish(services)
    commit_pages(services)
    services.wheel("unused", "1.0.0")
    world.write("app/requirements.txt", "widget==1.0.0\nunused==1.0.0\n")
    world.write("app/train.py", "import json\nimport widget\n\nwidget.squash(0)\n")
    world.cli("init", "app")
    file = world.root / "app" / "sources.yaml"
    written = file.read_text("utf-8")
    assert yaml.safe_load(written) == {
        "tracker": 1,
        "packages": {"widget": {}},
        "watches": {"app": {"path": "."}},
    }
    assert "exists already" in world.cli("init", "app", status=2).stderr
    assert file.read_text("utf-8") == written
    world.cli("run", "--sources", file)
    assert any("squash" in entry.title + entry.summary for entry in world.feed("watches/app"))
