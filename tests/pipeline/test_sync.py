import subprocess
import sys

import pytest
from conftest import CORPUS, NOTES, SOURCES, closed_port, needs_corpus
from fake_services import FakeServices

from tracker.config import tracked as config
from tracker.evidence import baseline


def announced(world):
    return [entry.title.split(":")[0] for entry in world.feed("releases")]


def test_only_the_packages_stable_releases_are_announced(world, services):
    for tag in (
        "ciflow/trunk/123",
        "v2.6.0-rc3",
        "v2.6.0",
        "v2.6.0-Gemma-3",
        "widgetlib-v2.6.0",
        "v0.9.0rc1",
    ):
        services.release(tag, f"- Notes of {tag}")
    services.release("v2.7.0", "- Draft", draft=True)
    world.run()
    assert announced(world) == ["widget 2.6.0"]
    assert world.sql("SELECT title FROM changes WHERE version = '2.6.0'") == [("Notes of v2.6.0",)]


def test_a_late_patch_of_an_old_line_is_announced(world, services):
    services.release("v2.6.0", "- Tidy")
    world.run()
    services.release("v2.5.2", "- Tidy", "2026-03-05T00:00:00Z")
    assert world.run(days_later=1).news.releases == [("widget", "2.5.2")]
    assert announced(world) == ["widget 2.5.2", "widget 2.6.0"]


def test_tags_that_are_labels_are_announced_by_date(world, services):
    services.release("July-2024", "- Tidy", "2024-07-01T00:00:00Z")
    assert "or 'tags: any' to track them by date" in " ".join(world.run().unfinished)
    services.release("v0.1.60-beta", "- Tidy")
    world.configure(SOURCES + "    tags: any\n")
    world.run()
    assert announced(world) == ["widget v0.1.60-beta", "widget July-2024"]


def test_versions_sort_rightly_in_sql(world, services):
    for tag in ("2.9.0", "2.10.0", "2.9.0.post1"):
        services.release(tag, "- Tidy")
    world.run()
    assert world.sql("SELECT version FROM releases ORDER BY sort_key") == [
        ("2.9.0",),
        ("2.9.0.post1",),
        ("2.10.0",),
    ]


def test_a_stable_release_behind_a_page_of_prereleases(world, services):
    services.release("v1.0.0", "- Tidy")
    for n in range(100):
        services.release(f"v2.0.0rc{n}")
    world.run()
    assert announced(world) == ["widget 1.0.0"]


def test_unchanged_notes_make_no_revision(world, services):
    services.release("v1.0.0", "- Tidy\n- Up")
    world.run()
    world.run()
    assert [seen.status for seen in services.seen if "releases" in seen.path] == [200, 304]
    services.release("v1.0.0", "- Tidy\r\n- Up\r\n", assets=[{"download_count": 5}])
    assert world.run().news.edited == []
    assert world.sql("SELECT count(*) FROM revisions") == [(1,)]


@pytest.mark.parametrize("listed", [[], [{"tag_name": "v2.0.0", "body": None}]])
def test_nothing_is_deleted_because_a_reply_lacked_it(world, services, listed):
    services.release("v2.0.0", NOTES)
    world.run()
    services.releases["acme/widget"] = listed
    world.run()
    assert len(world.feed("breaking")) == 3


def test_a_rate_limit_keeps_page_one_and_the_next_run_goes_on(world, services):
    services.page_size = 1
    for n in range(3):
        services.release(f"v1.{n}.0", "- Tidy")
    limited = {"x_ratelimit_remaining": 0, "x_ratelimit_reset": 1800000000}
    services.faults["page=2"] = lambda h: h.reply(403, {"message": "slow down"}, **limited)
    assert "2027-01-15 08:00:00 UTC" in str(world.run().failed)
    assert announced(world) == ["widget 1.2.0"]
    services.faults.clear()
    outcome = world.run()
    assert (len(announced(world)), outcome.news.releases, outcome.failed) == (3, [], {})


def test_without_a_token_newest_pages_come_first_and_55_requests_are_spent(world, services):
    services.page_size = 1
    world.configure(SOURCES + "  gadget:\n    github: acme/gadget\n    index: no\n")
    for n in range(40):
        for repo in ("acme/widget", "acme/gadget"):
            services.release(f"v1.{n}.0", "- Tidy", repo=repo)
    outcome = world.run()
    asked = services.paths("^/repos")
    assert (len(asked), outcome.failed) == (55, {})
    assert not any("?page=" in path for path in asked[:4])
    world.run()
    assert len(announced(world)) == 80


def test_an_anonymous_first_run_gives_each_shipped_package_its_newest_notes(world, services, monkeypatch):
    monkeypatch.setattr(baseline, "comparisons", lambda package: iter(()))  # They only take time here.
    services.page_size = 1
    world.configure(config.shipped().read_text("utf-8"))
    packages = config.load(config.shipped()).packages
    for package in packages.values():
        for minor in range(3):
            services.release(f"v90.{minor}.0", "- Tidy", repo=package.github)
    work = world.workspace
    work.sync(work.sources())
    asked = services.paths("^/repos")
    assert len(asked) == 55
    assert sum("page=2" not in path and "page=3" not in path for path in asked) == 41
    newest = world.sql("SELECT package FROM releases WHERE has_notes AND version LIKE '%90.2.0'")
    assert {name for (name,) in newest} == set(packages)


def test_the_token_goes_to_the_api_alone_and_is_never_stored(world, services, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "sesame")
    with FakeServices() as elsewhere:
        elsewhere.release("v1.0.0", "- Tidy")
        services.faults["releases"] = lambda h: h.reply(301, Location=elsewhere.url + h.path)
        services.faults["acme/widget$"] = lambda h: h.reply(400, {"message": "bad token sesame"})
        done = world.cli("run")
    assert announced(world) == ["widget 1.0.0"]
    assert {
        s.path.startswith("/repos") for s in services.seen if s.headers["Authorization"] == "Bearer sesame"
    } == {True}
    assert [seen.headers["Authorization"] for seen in elsewhere.seen] == [None]
    assert "sesame" not in done.stdout + done.stderr
    assert not any(b"sesame" in file.read_bytes() for file in world.data.rglob("*") if file.is_file())


def test_one_failure_is_stored_shown_and_stops_no_other(world, services):
    world.configure(SOURCES + "  gadget:\n    github: acme/gadget\n")
    services.release("v2.0.0", NOTES)
    assert "gadget releases" in world.cli("run").stderr
    assert announced(world) == ["The tracker has no fresh data on gadget", "widget 2.0.0"]
    assert "404" in world.cli("status").stdout
    world.cli("sync", "--strict", status=3)
    world.cli("sync", "widget", "--strict")


def test_an_unreachable_host_is_told_once(world, monkeypatch):
    monkeypatch.setenv("TRACKER_GITHUB_API", closed_port())
    assert world.cli("run").stderr.count("cannot reach") == 1


def test_offline_asks_nothing(world, services, monkeypatch):
    monkeypatch.setenv("TRACKER_OFFLINE", "1")
    world.run()
    assert services.seen == []


def test_statistics_are_a_daily_series(world, services):
    world.run()
    world.run()
    world.run(days_later=1)
    services.stats["acme/widget"] = {"stargazers_count": 950}
    world.run(days_later=1)
    assert world.sql("SELECT date, stars, watchers, license FROM repo_stats ORDER BY date") == [
        ("2026-03-04", 900, 30, "MIT"),
        ("2026-03-05", 900, 30, "MIT"),
        ("2026-03-06", 950, 30, "MIT"),
    ]


def test_gaps_and_cut_notes_are_reported(world, services):
    services.release("v2.0.0", NOTES)
    services.release("v2.2.0", (NOTES + "- Tidy and " * 20_000)[:124_999])
    world.run()
    result = world.json("changes", "widget", "2.0.0..2.3.0", status=3)
    assert (result["missing"], result["possibly_cut"]) == (["2.1.0", "2.3.0"], ["2.2.0"])
    assert result["changes"][0]["id"] == "widget-2.2.0-101"
    assert "no breaking" not in world.cli("changes", "widget", "2.0.0..2.1.0", status=3).stdout


def test_a_changelog_outranks_releases_and_borrows_their_date(world, services):
    world.configure(SOURCES + "    changelog: NEWS.md\n")
    services.files["/repos/acme/widget/contents/NEWS.md"] = "# 1.0.0\n- The long story\n"
    services.release("v1.0.0", "See the changelog")
    world.run()
    assert world.sql("SELECT title, date FROM changes") == [("The long story", "2026-03-02T10:00:00Z")]


def test_pages_linked_from_an_index(world, services):
    world.configure(
        "tracker: 1\npackages:\n  widget:\n    page: "
        f"{{url: '{services.url}/n/', links: li a, selector: main}}\n"
    )
    services.files["/n/"] = (
        '<li><a href="1.2.html#top">a</a></li><li><a href="https://elsewhere.example/">b</a></li>'
    )
    services.files["/n/1.2.html"] = (
        "<nav>Menu</nav><main><h2>Removed</h2><ul><li><code>widget.f</code></li></ul></main>"
    )
    assert world.run().failed == {}
    assert world.sql("SELECT version, kind, symbols FROM changes") == [("1.2.0", "breaking", '["widget.f"]')]
    services.files["/n/1.2.html"] = "<p>Redesigned</p>"
    assert "'main' matches nothing" in str(world.run().failed)


@needs_corpus
def test_a_page_that_sphinx_built(world, services):
    world.write("docs/index.rst", (CORPUS / "other-changelogs/numpy/2.3.0-notes.rst").read_bytes())
    subprocess.run([sys.executable, "-m", "sphinx", "-C", "-Q", "docs", "built"], check=True)
    services.files["/notes.html"] = (world.root / "built/index.html").read_bytes()
    page = f"{{url: '{services.url}/notes.html', selector: div.body}}"
    world.configure(f"tracker: 1\npackages:\n  numpy:\n    page: {page}\n    aliases: {{np: numpy}}\n")
    world.run()
    counts = dict(
        world.sql("SELECT kind, count(*) FROM changes WHERE version = '2.3.0' AND declared GROUP BY 1")
    )
    assert counts["deprecation"] == 2
    assert counts["breaking"] >= 20
    assert ("breaking",) in world.sql("SELECT kind FROM changes WHERE symbols LIKE '%numpy.tostring%'")


def test_of_two_tags_on_different_pages_the_one_that_says_more_stays(world, services):
    services.page_size = 1
    services.release("v2.0", "The same as the other tag")
    services.release("v2.0.0", NOTES)
    world.run()
    assert world.feed("breaking")


def test_an_entry_that_cites_a_withdrawn_one_is_news(world, services):
    services.release("v2.0.0", "## Breaking changes\n- Removed `widget.foo` (#1)")
    world.run()
    (before,) = world.feed("breaking")
    services.release("v2.0.0", "## Breaking changes\n- `widget.bar` now sorts (#2, after #1)")
    world.run(1)
    (after,) = world.feed("breaking")
    assert after.id != before.id


def test_a_first_check_reads_only_its_range_and_the_next_run_takes_the_rest_as_history(world, services):
    services.page_size = 10
    for number in range(1, 31):
        services.release(f"v{number}.0.0", NOTES)
    world.write("app/a.py", "import widget")

    def noted_after_checking(old, new):
        services.seen.clear()
        world.cli("check", "app", "--from", f"widget=={old}", "--to", f"widget=={new}", status=None)
        return world.sql("SELECT count(DISTINCT version) FROM revisions")[0][0], len(
            services.paths("releases")
        )

    assert [noted_after_checking(*span) for span in ((26, 28), (27, 28), (16, 28))] == [
        (2, 1),
        (2, 0),
        (12, 2),
    ]
    news = world.run().news
    assert (news.imported, news.releases, world.workspace.status()[0].note) == (18, [], None)
