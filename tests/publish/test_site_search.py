"""`search.html`, in a real browser."""

from urllib.parse import quote
from uuid import uuid4

import pytest
from playwright.sync_api import expect

pytest_plugins = ["browsing"]
pytestmark = pytest.mark.xdist_group("browser")

ASK = """async text => {
    history.pushState(null, "", `#q=${text}`);
    await render();
    return ["#summary", "#results li"].map(part => document.querySelector(part).innerText);
}"""
TRACEBACK = """\
Traceback (most recent call last):
  File "/srv/app/train.py", line 8, in <module>
    state = gadget.sample(widget.squash(x))
  File "/srv/env/site-packages/widget/files.py", line 70, in restore
    raise pickle.UnpicklingError(message) from None
_pickle.UnpicklingError: Strict restore refused this archive. It can still be read, in two ways.
"""


def load(page, text=""):
    """Anew: an address that differs only after its # would keep the last page, with all that it loaded."""
    page.goto(f"search.html?{uuid4()}#q={text}")


def test_the_right_change_comes_first(page):
    load(page)
    assert not [url for url in page.requested if "/packages/" in url]
    page.fill("[name=q]", TRACEBACK)
    page.press("[name=q]", "Enter")
    expect(page.locator("#results li").first).to_contain_text("The default of strict")
    for text, first in (
        ("AttributeError: widget.numeric.leaf_map was removed in v2.1.0: use widget.map", "leaf_map\n"),
        ("AttributeError: module 'widget.numeric' has no attribute 'leaf_sum'", "leaf_sum"),
        ("Wanted a buffer on gpu:2 but got one on gpu:3", "widget.blend"),
        ("ImportError: cannot import name 'OldKModel' from 'gizmo'", "Concerns gizmo.OldKModel"),
        ("wn.leaf_map", "leaf_map\n"),
        ("same seed", "gadget.sample"),
        ("squa", "widget.squash"),
    ):
        said, found = page.evaluate(ASK, quote(text))
        assert first in found and "No public change" not in said, text
    assert not [url for url in page.requested if "Unpickling" in url]


def test_it_says_where_results_only_share_words_with_an_error(page):
    page.goto("search.html#q=" + quote("ImportError: cannot import name 'Rake' from 'widget.numeric'"))
    expect(page.get_by_role("status")).to_contain_text(
        "No public change that we know of names widget.numeric.Rake"
    )
    expect(page.get_by_role("status")).to_contain_text("The notes of dead are missing")


def test_fixes_are_searched_on_request_and_results_lead_to_their_place(page):
    page.goto("search.html#q=spacing")
    page.get_by_role("button", name="Also search fixes and features").click()
    page.get_by_role("link", name="progress bar").click()
    expect(page.locator(":target")).to_be_visible()
    page.goto("search.html#q=CVE-1")
    page.get_by_role("link", name="Zip slip").click()
    expect(page.locator(":target")).to_contain_text("Fixed in 2.0.0")
    expect(page.locator(":target")).to_be_visible()


def test_the_view_follows_back_and_forward(page):
    results = page.locator("#results")
    page.goto("search.html#q=restore")
    expect(results).to_contain_text("widget.restore")
    page.select_option("[name=package]", "gadget")
    expect(results.locator("li")).to_contain_text(["gadget.restore_all"])
    page.go_back()
    expect(results).to_contain_text("widget.restore")
    page.go_forward()
    expect(results).not_to_contain_text("widget.restore")
    expect(page.locator("[name=package]")).to_have_value("gadget")


def test_a_failed_load_is_named_and_can_be_tried_again(page):
    page.route("**/gadget/changes.js", lambda route: route.abort(), times=1)
    load(page, "restore")
    expect(page.get_by_role("status")).to_contain_text("Incomplete: the data of gadget did not load")
    expect(page.locator("#results")).to_contain_text("widget.restore")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#results")).to_contain_text("gadget.restore_all")
