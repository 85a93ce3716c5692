"""What the site's fixed pages say, and what holds for every page, in a real browser."""

import re
from collections import Counter, defaultdict
from urllib.parse import unquote, urldefrag

import pytest
from bs4 import BeautifulSoup
from conftest import ROOT
from playwright.sync_api import expect

from tracker.model.changes import NOUNS

pytest_plugins = ["browsing"]
pytestmark = pytest.mark.xdist_group("browser")


def words(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def counted(text):
    """From "1 silent change, 2 errors" to its numbers."""
    found = ((group, re.search(rf"(\d+) (?:{'|'.join(nouns)})\b", text)) for group, nouns in NOUNS.items())
    return {group: int(number[1]) for group, number in found if number}


def test_pages_chart_digest_and_sql_count_alike(sample, page):
    docs = (ROOT / "docs/reference/database.md").read_text("utf-8")
    in_sql = defaultdict(dict)
    for package, version, group, count in sample.sql(re.search(r"```sql\n(.*?)```", docs, re.S)[1]):
        in_sql[f"{package} {version}"][group] = count
    # The notes tell the first. Only the wheels tell the second, and twelve of its classes are one change.
    assert in_sql["widget 2.1.0"] == {"error": 7, "platform": 1, "wrong-results": 1}
    assert in_sql["gizmo 0.3.0"] == {"error": 2}
    releases = (("widget", "2.0.0", "2.1.0"), ("gizmo", "0.2.0", "0.3.0"))
    page.goto("index.html")
    front = {name: words(page, f"[data-release='{name} {new}']")[0] for name, _, new in releases}
    for name, old, new in releases:
        release = f"{name} {new}"
        said = {"front": counted(front[name])}
        page.goto(f"packages/{name}/index.html")
        row = page.locator(".bars tr", has=page.locator(f"[data-release='{release}']"))
        said["chart"] = counted(row.locator(".counts").text_content())
        bars = dict(
            row.locator("rect").evaluate_all("all => all.map(r => [r.classList[0], r.width.baseVal.value])")
        )
        said["bars"] = {
            group: round(width * sum(in_sql[release].values()) / 100) for group, width in bars.items()
        }
        page.goto(f"packages/{name}/{new}.html")
        said["page"] = counted(words(page, ".counts")[0])
        listed = page.locator("article, ul.plain[class*=' '] > li")
        said["listed"] = Counter(
            listed.evaluate_all("all => all.map(e => e.className || e.parentNode.classList[1])")
        )
        page.goto(f"upgrade.html?package={name}&from={old}&to={new}")
        said["upgrade"] = counted(page.locator(".counts").text_content())
        digest = next(entry for entry in sample.feed("releases") if entry.title.startswith(release))
        said["digest"] = counted(re.search(r"In all: [^.]*", digest.summary)[0])
        assert said == dict.fromkeys(said, in_sql[release])


def test_the_front_page_leads_with_the_news_of_several_packages_and_a_way_to_subscribe(page):
    page.goto("index.html")
    dates = words(page, ".cards time")
    assert dates == sorted(dates, reverse=True)
    packages = Counter(release.split()[0] for release in words(page, ".cards strong"))
    assert packages == {"widget": 2, "gadget": 2, "unruly": 2}
    assert page.locator(".cards .origin[href^='https://github.example/']").count() == 6
    assert words(page, "#subscribe dd a")[0] == page.url.replace("index.html", "feeds/weekly.xml")
    page.locator(".cards a", has_text="gadget.sample").click()
    expect(page.locator("article:target")).to_contain_text("for the same seed")


def test_the_front_page_never_shows_the_unknown_as_none(page):
    page.goto("index.html")
    rows = {row.split()[0]: row for row in words(page, "tbody tr")}
    assert "2 errors may be more: no release notes" in rows["gizmo"]
    assert re.fullmatch(
        r"dead unknown GitHub releases, .*: could not be fetched\. unknown never", rows["dead"]
    )
    assert rows["labelled"].count("-beta") == 1


def test_a_package_page_puts_what_to_act_on_first_and_no_old_fact_for_a_current_one(page):
    page.goto("packages/widget/index.html")
    order = page.locator("main h2[id]").evaluate_all("all => all.map(heading => heading.id)")
    assert order == ["act", "support", "advisories", "due", "chart", "project"]
    assert words(page, "#cuda dd") == [
        "Unknown for 2.1 The project's table of supported versions goes only up to widget 2.0. "
        "2.1.0: Drop support for CUDA 11.8"
    ]
    # `widget.old_solve` was promised too, and has gone.
    assert [row.partition(" is deprecated")[0] for row in words(page, "#due ~ ul.plain li")] == [
        "overdue: promised for 2.0 widget.shrink",
        "goes in 3.0 widget.legacy",
        "widget.someday",
    ]


@pytest.mark.parametrize(
    ("package", "oldest", "extent"),
    [
        ("widget", "2.0.0.", "Affects all before 2.0.0. Fixed in 2.0.0."),
        ("gadget", "Cannot tell, since no advisory is rated.", "Affects 0.2.0 and later. No fix is named."),
        ("gizmo", "Cannot tell. None rated high or critical is known to affect 0.2.0", "all before 0.3.0"),
    ],
)
def test_the_oldest_version_without_serious_advisories_needs_ratings(page, package, oldest, extent):
    page.goto(f"packages/{package}/index.html")
    page.locator("details").evaluate_all("all => all.forEach(one => (one.open = true))")
    [text] = words(page, "main")
    assert f"without serious advisories: {oldest}" in text
    assert extent in text


def test_a_package_whose_sources_never_worked_says_so(sample, page):
    page.goto("packages/dead/index.html")
    visible = page.inner_text("main")
    assert "GitHub releases: could not be fetched" in visible
    assert not re.search("Fetched|We know of nothing|none found", visible)
    for feed in ("releases", "breaking", "silent", "weekly"):
        assert "never been able to read" in sample.feed(f"dead/{feed}")[0].title


@pytest.mark.parametrize(
    "path",
    [
        "index.html",
        "packages/unruly/index.html",
        "packages/unruly/2.0.0.html",
        "upgrade.html?package=unruly",
        "upgrade.html?package=unruly&from=<script>window.ran = 1</script>",
        "search.html#q=unruly script&all=1",
    ],
)
def test_from_a_folder_on_a_phone_no_page_runs_upstream_text_or_overflows(sample, page, path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{(sample.data / 'site').as_uri()}/{path}")
    expect(page.locator("main")).to_contain_text("<script>window.ran")
    assert page.evaluate(
        """[window.ran, document.documentElement.scrollWidth,
            document.querySelectorAll("img, iframe, main script, [onclick], [href^=javascript]").length,
            document.querySelectorAll("link[rel=alternate]").length]"""
    ) == [None, 360, 0, 5]


def test_a_page_follows_the_colour_scheme_and_the_keyboard(page):
    page.goto("index.html")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(re.search(r"\d+", background)[0]) < 50) == (scheme == "dark")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()


@pytest.fixture(scope="module")
def soups(sample):
    return {file: BeautifulSoup(file.read_bytes(), "html.parser") for file in sample.data.rglob("*.html")}


def test_every_change_has_a_link_of_its_own_and_one_to_its_source(sample, soups):
    changes = sample.sql("SELECT package, version, id FROM changes WHERE part_of IS NULL AND NOT private")
    assert len(changes) > 25
    for package, version, id_ in changes:
        shown = soups[sample.data / "site" / "packages" / package / f"{version}.html"].find(id=id_)
        assert shown.find("a", href=f"#{id_}"), id_
        assert shown.select_one("a.origin")["href"].startswith("https://github."), id_


def test_every_link_inside_the_site_leads_somewhere(sample, soups):
    links = [
        (file, tag["href"])
        for file, soup in soups.items()
        for tag in soup.select("[href]")
        if ":" not in tag["href"]
    ]
    local = r'href="http://127.0.0.1:8765/([^"]*)"'
    links += [
        (sample.data / "site" / "x", href)
        for feed in ("releases", "breaking", "security")
        for e in sample.feed(feed)
        for href in re.findall(local, e.summary)
    ]
    assert len(links) > 100
    for file, href in set(links):
        path, anchor = urldefrag(href.partition("?")[0])
        target = (file.parent / unquote(path)).resolve() if path else file
        assert target.is_file(), href
        assert not anchor or soups[target].find(id=anchor), href
