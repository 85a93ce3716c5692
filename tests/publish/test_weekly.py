import pytest
from conftest import NOTES, SOURCES
from osv_records import START, record

SUNDAY = "2026-03-08T23:00:00Z"


def flaw(name, published):
    return record(name, START, database_specific={"severity": "HIGH"}) | {"published": published}


def test_a_week_is_announced_once_when_it_is_over(world, services):
    services.release("v2.0.0", NOTES)
    services.advisories["widget"] = [flaw("CVE-1", "2026-03-03T00:00:00Z")]
    world.run()
    assert world.feed("weekly") == []
    world.run(days_later=5)
    (week,) = world.feed("weekly")
    assert week.title == "Week of 2026-03-02: widget 2.0.0, 1 advisory for widget"
    places = [week.summary.index(text) for text in ("squash", "Python", "old_solve", "legacy", "CVE-1")]
    assert places == sorted(places)
    before = world.site("weekly.*")
    world.run(days_later=14)
    assert world.site("weekly.*") == before


@pytest.mark.parametrize(
    ("site", "link"),
    [
        ("", "https://github.example/acme/widget/releases/tag/v2.0.0"),
        ("site: {base_url: 'https://x.example'}", "https://x.example/"),
    ],
)
def test_its_link_works_for_a_subscriber(world, services, site, link):
    services.release("v2.0.0", NOTES)
    world.configure(SOURCES + site)
    world.run(days_later=5)
    assert world.feed("weekly")[0].link == link


LATE = {
    "old_solve": lambda services: services.release("v2.0.0", NOTES, SUNDAY),
    "CVE-7": lambda services: services.advisories["widget"].append(flaw("CVE-7", SUNDAY)),
    "3.0.0": lambda services: services.upload("widget-3.0.0-py3-none-any.whl", upload_time=SUNDAY),
}


@pytest.mark.parametrize("feed", ["weekly", "widget/weekly"])
@pytest.mark.parametrize("news", LATE)
def test_what_comes_after_its_week_went_out_is_in_the_next(world, services, feed, news):
    services.release("v1.0.0", "- Tidy")
    world.run(days_later=5)
    (first,) = world.feed(feed)
    LATE[news](services)
    world.run(days_later=1)
    assert [week.summary for week in world.feed(feed)] == [first.summary]
    world.run(days_later=7)
    assert [news in week.summary for week in world.feed(feed)] == [True, False]
    world.run(days_later=200)
    assert [news in week.summary for week in world.feed(feed)] == [True, False]


def test_notes_that_follow_a_pending_release_are_in_the_next(world, services):
    services.release("v1.0.0", "- Tidy")
    services.upload("widget-2.0.0-py3-none-any.whl", upload_time=SUNDAY)
    world.run(days_later=5)
    LATE["old_solve"](services)
    world.run(days_later=1)
    world.run(days_later=7)
    assert ["old_solve" in week.summary for week in world.feed("weekly")] == [True, False]


def test_the_history_of_an_added_package_is_no_news(world, services):
    services.release("v1.0.0", "- Tidy")
    world.run(days_later=5)
    services.release("v2.0.0", NOTES, repo="acme/gadget")
    world.configure(SOURCES + "  gadget: {github: acme/gadget}\n")
    world.run(days_later=1)
    world.run(days_later=7)
    assert sum(week.title.startswith("Week") for week in world.feed("weekly")) == 1
