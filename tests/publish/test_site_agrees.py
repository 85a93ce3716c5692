"""The site's scripts give the answers of the Python that they stand in for, in a real browser."""

from itertools import combinations
from urllib.parse import quote

import pytest

from tracker.brief.ranges import short_list
from tracker.config import tracked
from tracker.model import versions
from tracker.store import database, ranges, search

pytest_plugins = ["browsing"]
pytestmark = pytest.mark.xdist_group("browser")

IN_RANGE = """async ([name, after, upto]) => {
    const data = await load(`${name}/changes`);
    const changes = between(data, locate(after, data).at, locate(upto, data).at);
    return [changes, shortList(data, changes)].map(found => found.map(change => change.id));
}"""
FIRST_RESULT = """async text => {
    history.pushState(null, "", `#q=${text}`);
    await render();
    return document.querySelector("#results li a").hash.slice(1);
}"""
VERSIONS = """
    2 2.13 v2.13.0 2.5.1+cu121 1.2.3.4.5 2024.10.01 1.0a1 1.0b2 1.0rc10 1.0-RC.2 1.0c1 1.0-beta 1.0preview3
    1.0.dev0 1.0dev5 1.0rc1.dev2 1.0.post0 1.0rc1.post1 1.0.post2.dev3
"""
QUERIES = [
    "AttributeError: module 'widget.numeric' has no attribute 'leaf_sum'",
    "AttributeError: widget.numeric.leaf_map was removed in v2.1.0: use widget.map",
    "ImportError: cannot import name 'OldKModel' from 'gizmo'",
    "ImportError: cannot import name 'Ladder' from 'widget'",
    "RuntimeError: Wanted a buffer on gpu:2 but got one on gpu:3",
    "_pickle.UnpicklingError: Strict restore refused this archive",
    "same seed",
    "gradients",
    "widget.fold",
    "CUDA 11.8",
]


@pytest.fixture
def db(sample):
    with database.connect(sample.data / "tracker.db") as opened:
        yield opened


def test_a_typed_version_gets_the_same_sort_key(page):
    page.goto("upgrade.html")
    typed = VERSIONS.split()
    assert page.evaluate("typed => typed.map(sortKey)", typed) == list(map(versions.sort_key, typed))


@pytest.mark.parametrize("package", ["widget", "gadget", "gizmo", "unruly"])
def test_every_range_has_the_same_changes_and_short_list(sample, db, page, package):
    config = tracked.load(sample.root / "sources.yaml")
    page.goto("upgrade.html")
    known = page.evaluate("async name => (await load(`${name}/changes`)).versions", package)
    assert len(known) > 1
    for after, upto in combinations(known, 2):
        notable = [c for c in ranges.between(db, config, package, after, upto).changes if c.notable]
        listed, shown = page.evaluate(IN_RANGE, [package, after, upto])
        assert set(listed) == {change.id for change in notable}, (after, upto)
        assert shown == [line.change.id for line in short_list(notable)], (after, upto)


def test_search_puts_the_same_change_first(db, page):
    page.goto("search.html")
    for text in QUERIES:
        (first,) = search.search(db, text, search.Filters(), 1)
        # A member of a group has no place of its own on a page.
        shown = db.value("SELECT coalesce(part_of, id) FROM changes WHERE id = ?", first.id)
        assert page.evaluate(FIRST_RESULT, quote(text)) == shown, text
