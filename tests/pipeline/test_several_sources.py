"""A version with several sources of notes, from the services to the store."""

import pytest
from conftest import CORPUS, SOURCES, needs_corpus

FILES = "/repos/acme/widget/contents/"
WITH_LOG = SOURCES + "    changelog: NEWS.md\n"
RELEASED = "2026-03-02T10:00:00Z"


def breaks(*numbers):
    return "## Breaking changes\n" + "".join(f"- Removed `widget.f{n}` (#{n})\n" for n in numbers)


def log(*numbers, version="1.0.0"):
    return f"# {version}\n{breaks(*numbers)}"


def stored(world):
    """Each change's number, the end of its link, and its date."""
    found = world.sql("SELECT id, url, date FROM changes ORDER BY id")
    return [(int(id_.rpartition("-")[2]), url.rpartition("/")[2], date) for id_, url, date in found]


@pytest.mark.parametrize("late", [None, "NEWS.md", "releases"])
def test_the_order_of_arrival_changes_nothing(world, services, late):
    world.configure(WITH_LOG)
    services.files[FILES + "NEWS.md"] = log(1, 2)
    services.release("v1.0.0", breaks(3, 2))
    if late:
        services.faults[late] = lambda h: h.reply(400)
        world.run()
        services.faults.clear()
    assert world.run(1).news.changes == []
    assert stored(world) == [(1, "NEWS.md", RELEASED), (2, "NEWS.md", RELEASED), (3, "v1.0.0", RELEASED)]


def test_an_edit_of_one_source_leaves_the_other_alone(world, services):
    world.configure(WITH_LOG)
    services.files[FILES + "NEWS.md"] = log(1, 2)
    services.release("v1.0.0", breaks(2, 3))
    world.run()
    services.release("v1.0.0", breaks(1, 4))
    assert [change.refs for change in world.run(1).news.changes] == [(4,)]
    edited = "2026-03-05T12:00:00Z"
    assert stored(world) == [(1, "NEWS.md", RELEASED), (2, "NEWS.md", RELEASED), (4, "v1.0.0", edited)]


def test_a_new_release_in_two_sources_is_told_once(world, services):
    world.configure(WITH_LOG)
    services.files[FILES + "NEWS.md"] = log(1, version="0.9.0")
    world.run()
    services.files[FILES + "NEWS.md"] = log(2) + log(1, version="0.9.0")
    services.release("v1.0.0", breaks(2, 3))
    news = world.run(1).news
    assert (news.releases, news.edited, len(news.changes)) == ([("widget", "1.0.0")], [], 2)


@pytest.mark.parametrize(
    "setting",
    [
        "changelog: [NEWS.md, MORE.md]",
        "changelog: [MORE.md, NEWS.md]",
        "changelog: NEWS.md\n    guides: {1: MORE.md}",
    ],
)
def test_an_added_source_is_history_and_can_be_taken_away(world, services, setting):
    world.configure(WITH_LOG)
    services.files |= {FILES + "NEWS.md": log(1), FILES + "MORE.md": log(2)}
    services.release("v1.0.0", "See the changelog")
    world.run()
    world.configure(f"{SOURCES}    {setting}\n")
    assert world.run(1).news.changes == []
    assert stored(world) == [(1, "NEWS.md", RELEASED), (2, "MORE.md", RELEASED)]
    world.configure(WITH_LOG)
    assert world.run(1).news.changes == []
    assert stored(world) == [(1, "NEWS.md", RELEASED)]


def test_notes_that_were_stored_but_never_classified_are_history(world, services):
    world.configure(WITH_LOG)
    services.files[FILES + "NEWS.md"] = log(1)
    services.release("v1.0.0", breaks(1, 2))
    world.run()
    # As the first format left it.
    world.sql("DELETE FROM change_rows WHERE id LIKE '%-2'")
    world.sql("DELETE FROM origin_rows WHERE source = 'releases'")
    world.sql("DELETE FROM meta WHERE key LIKE 'prepared/%'")
    world.sql("UPDATE source_rows SET state = '{}'")
    assert world.run(9).news.changes == []
    assert stored(world) == [(1, "NEWS.md", RELEASED), (2, "v1.0.0", RELEASED)]


def test_a_further_file_may_be_missing_until_it_has_been_read(world, services):
    world.configure(SOURCES + "    changelog: [NEWS.md, MORE.md]\n")
    services.files[FILES + "NEWS.md"] = log(1)
    assert world.run().failed == {}
    assert [s.note for s in world.workspace.status() if s.note] == [
        "acme/widget has no file MORE.md, so it is not read"
    ]
    services.files[FILES + "MORE.md"] = log(2, version="2.0.0")
    assert world.run(1).news.releases == []
    del services.files[FILES + "MORE.md"]
    assert "404" in str(world.run(1).failed)


def test_a_guide_waits_for_its_release(world, services):
    world.configure(SOURCES + "    guides: {1.0.0: GUIDE.md}\n")
    services.files[FILES + "GUIDE.md"] = breaks(1, 2)
    world.run()
    assert world.sql("SELECT version FROM releases") == []
    services.release("v1.0.0", breaks(1))
    assert world.run(1).news.releases == [("widget", "1.0.0")]
    assert stored(world) == [(1, "v1.0.0", RELEASED), (2, "GUIDE.md", RELEASED)]


def test_a_release_is_cut_for_as_long_as_any_source_is(world, services):
    world.configure(WITH_LOG)
    services.release("v1.0.0", ("- Tidy and " * 20_000)[:124_999])
    for numbers in ([1], [1, 2]):
        services.files[FILES + "NEWS.md"] = log(*numbers)
        world.run()
        assert world.sql("SELECT possibly_cut FROM releases") == [(1,)]
    services.release("v1.0.0", "- Tidy")
    world.run()
    assert world.sql("SELECT possibly_cut FROM releases") == [(0,)]


def test_a_body_of_one_emoji_is_no_notes(world, services):
    services.release("v1.0.0", "🎉")
    world.run()
    assert world.sql("SELECT has_notes FROM releases") == [(0,)]


def test_undated_pages_that_failed_at_first_are_history(world, services):
    page = f"{{url: '{services.url}/n/', links: a, selector: main}}"
    world.configure(f"tracker: 1\npackages:\n  widget:\n    page: {page}\n")

    def publish(*numbers):
        services.files["/n/"] = "".join(f'<a href="{n}.html">notes</a>' for n in numbers)
        services.files |= {f"/n/{n}.html": "<main><ul><li>Tidy</li></ul></main>" for n in numbers}

    publish("1.3", "1.2", "1.1")
    services.faults[r"1\.[13]\.html"] = lambda h: h.reply(400)
    world.run()
    services.faults.clear()
    assert world.run(1).news.releases == []
    publish("1.5", "1.4", "1.3", "1.2", "1.1", "1.0")
    world.run(1)
    assert world.sql("SELECT version FROM releases WHERE date IS NOT NULL ORDER BY 1") == [
        ("1.4.0",),
        ("1.5.0",),
    ]


@needs_corpus
def test_a_break_that_only_lightnings_release_tells(world, services):
    folder = CORPUS / "github/Lightning-AI/pytorch-lightning"
    whole = (folder / "files/src/lightning/pytorch/CHANGELOG.md").read_text("utf-8")
    services.files[FILES + "NEWS.md"] = whole[whole.index("## [2.1.1]") : whole.index("## [2.1.0]")]
    services.release("v2.1.1", (folder / "releases/2.1.1.md").read_text("utf-8"))
    world.configure(WITH_LOG)
    world.run()
    assert ("breaking",) in world.sql("SELECT kind FROM changes WHERE refs = '[18819]'")
    # The release lists one fix twice, for the Trainer and for Fabric, and declared entries are never merged.
    assert world.sql("SELECT refs FROM changes GROUP BY refs HAVING count(DISTINCT url) > 1") == [
        ("[18884]",)
    ]
