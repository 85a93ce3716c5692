"""`upgrade.html`, in a real browser."""

import re

import pytest
from conftest import TORCH
from playwright.sync_api import expect

pytest_plugins = ["browsing"]
pytestmark = pytest.mark.xdist_group("browser")

GADGET_DATA = "**/gadget/changes.js"


def choices(page):
    """The package and the two versions, once the page has them."""
    page.locator("#summary .counts").wait_for()
    return page.evaluate("[...document.forms[0].elements].slice(0, 3).map(field => field.value).join(' ')")


def visit(page, query):
    """As Back and Forward do, which is much quicker than a new page."""
    if not page.url.startswith("http") or "/upgrade.html" not in page.url:
        page.goto("upgrade.html")
    page.evaluate("query => (history.pushState(null, '', `?${query}`), render())", query)


def test_it_shows_clamp_first_and_can_be_shared(world, page):
    world.configure(TORCH)
    world.run()
    page.goto((world.data / "site" / "upgrade.html").as_uri())
    page.get_by_label("From").select_option("2.13.0")
    page.locator("[name=to]").select_option("2.14.1")
    expect(page.locator("#brief li").first).to_contain_text("clamp")
    expect(page.get_by_role("status")).to_contain_text("no notes for 2.14.0, 2.14.1")
    page.get_by_label("Effect").select_option("error")
    page.get_by_label("Symbol").fill("torch.qr")
    expect(page).to_have_url(re.compile(r"effect=error&symbol=torch\.qr$"))
    page.reload()
    expect(page.locator("#results li")).to_have_count(1)
    page.locator("#results").get_by_role("link", name="torch.qr now").press("Enter")
    expect(page.locator(":target")).to_contain_text("qr")


def test_the_view_follows_back_and_forward(page):
    results = page.locator("#results")
    page.goto("upgrade.html")
    page.select_option("[name=from]", "1.3.0")
    page.select_option("[name=package]", "gadget")
    expect(results).to_contain_text("gadget.sample")
    page.locator("[name=symbol]").press_sequentially("res")
    expect(results).not_to_contain_text("gadget.sample")
    # The three letters are one step.
    page.go_back()
    expect(results).to_contain_text("gadget.sample")
    page.go_back()
    expect(results).to_contain_text("widget.squash")
    assert choices(page) == "widget 1.3.0 2.1.0"
    page.go_forward()
    results.get_by_role("link", name="gadget.sample").click()
    expect(page.locator(":target")).to_contain_text("gadget.sample")
    page.go_back()
    expect(results).to_contain_text("gadget.sample")
    assert choices(page) == "gadget 0.1.0 0.2.0"


def test_a_slow_load_shows_no_old_rows_and_cannot_overtake_a_later_choice(page):
    page.goto("upgrade.html")
    assert choices(page) == "widget 2.0.0 2.1.0"
    held = []
    page.route(GADGET_DATA, lambda route: held.append(route))
    page.select_option("[name=package]", "gadget")
    expect(page.get_by_role("status")).to_have_text("Loading gadget…")
    assert page.locator("main li, [name=from] option").count() == 0
    page.select_option("[name=package]", "gizmo")
    assert choices(page) == "gizmo 0.2.0 0.3.0"
    held[0].continue_()
    page.evaluate("load('gadget/changes')")
    assert choices(page) == "gizmo 0.2.0 0.3.0"
    assert "gadget" not in page.inner_text("#results")


def test_a_failed_load_says_so_and_can_be_tried_again(page):
    page.goto("upgrade.html")
    assert choices(page) == "widget 2.0.0 2.1.0"
    page.route(GADGET_DATA, lambda route: route.abort(), times=1)
    page.select_option("[name=package]", "gadget")
    expect(page.get_by_role("status")).to_contain_text("The data of gadget did not load")
    assert page.locator("main li").count() == 0
    page.get_by_role("button", name="Try again").click()
    assert choices(page) == "gadget 0.1.0 0.2.0"


@pytest.mark.parametrize(
    ("query", "understood"),
    [
        ("from=v1.3.0&to=2.0", "widget 1.3.0 2.0.0"),
        ("from=1.3.0+cu121&to=2.0.0%2Bcpu", "widget 1.3.0 2.0.0"),
        ("package=Gadget", "gadget 0.1.0 0.2.0"),
        ("package=gadget_cpu", "gadget 0.1.0 0.2.0"),
    ],
)
def test_it_understands_how_people_write_versions_and_packages(page, query, understood):
    visit(page, query)
    assert choices(page) == understood
    assert "We do not know" not in page.inner_text("#summary")


def test_an_unknown_version_is_named_also_after_a_reload(page):
    visit(page, "package=widget&from=1.2.7")
    page.select_option("[name=effect]", "silent")
    page.reload()
    assert choices(page) == "widget 1.2.7 2.1.0"
    assert "We do not know widget 1.2.7." in page.inner_text("#summary")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("from=1.0.0&to=1.3.0", "We do not know every release between 1.0.0 and 1.3.0"),
        ("package=gizmo", "we have no notes for 0.3.0"),
        ("package=dead", "No release of dead is known"),
        ("package=nonesuch", "We do not know the package nonesuch"),
        ("from=2.1.0&to=1.0.0", "Choose a newer version"),
    ],
)
def test_it_says_what_it_cannot_tell(page, query, said):
    visit(page, query)
    expect(page.get_by_role("status")).to_contain_text(said)


def test_labels_imply_no_releases_between_them(page):
    visit(page, "package=labelled")
    assert choices(page) == "labelled v0.1.1-beta v0.1.5-beta"
    assert "0.1.3" not in page.inner_text("#summary")


def test_the_filter_puts_the_exact_match_first_and_reads_no_markup(page):
    visit(page, "from=1.3.0")
    assert choices(page) == "widget 1.3.0 2.1.0"
    for typed in ("widget.numeric.leaf_map", "wn.leaf_map()", "`leaf_map`"):
        page.fill("[name=symbol]", typed)
        titles = page.locator("#results li a:not(.origin)").all_inner_texts()
        assert (titles[0], len(titles)) == ("Remove widget.numeric.leaf_map", 2)
    page.fill("[name=symbol]", "code")
    assert "No change matches. The filter hides 13 changes." in page.inner_text("#summary")
    page.get_by_role("button", name="Show all").click()
    expect(page.locator("#results section:not(.advisories) li")).to_have_count(13)


def test_the_filter_finds_one_name_of_many_and_shows_it_unfolded(page):
    visit(page, "package=gizmo&symbol=gizmo.OldKModel")
    expect(page.locator("#results li")).to_contain_text("classes are gone")
    expect(page.get_by_text("Concerns gizmo.OldKModel")).to_be_visible()
