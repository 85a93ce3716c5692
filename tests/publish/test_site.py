"""The site, in a real browser."""

import os
import re
import shutil
from urllib.parse import unquote, urldefrag

import pytest
from bs4 import BeautifulSoup
from conftest import NOTES, TORCH
from osv_records import START, record
from playwright.sync_api import expect, sync_playwright

from tracker.serve import server

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
HOSTILE = (
    "# Breaking changes\n- Remove `widget.x` <script>window.ran = 1</script> <img "
    "src='https://x.example/a.png' onerror='window.ran = 1'> (#9)\n\n"
    "  ![pic](https://x.example/b.png) <a href='javascript:window.ran=1' onclick='window.ran=1'>link</a>\n\n"
    "  <iframe src='https://x.example/'></iframe>\n\n  ```\n  " + "wide " * 80 + "\n  ```\n"
)
pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture
def page():
    if BROWSER is None and not os.environ.get("CI"):
        pytest.skip("no Chromium is installed")
    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=BROWSER).new_page()
        opened.outside, opened.errors = [], []
        opened.route(
            re.compile(r"^https?://(?!127\.0\.0\.1)"),
            lambda route: (opened.outside.append(route.request.url), route.abort()),
        )
        opened.on("pageerror", lambda error: opened.errors.append(error))
        yield opened
        assert (opened.outside, opened.errors) == ([], [])


@pytest.fixture
def published(world, services):
    services.release("v1.0.0", "- Tidy")
    services.release("v2.0.0", NOTES + HOSTILE)
    services.advisories["widget"] = [record("CVE-1", START, summary="<script>window.ran = 1</script>")]
    world.run()
    return world.data / "site"


def test_the_upgrade_page_shows_clamp_first_and_can_be_shared(world, page):
    world.configure(TORCH)
    world.run()
    with server.serving(world.data, "127.0.0.1", 0) as port:
        page.goto(f"http://127.0.0.1:{port}/site/upgrade.html")
        page.get_by_label("From").select_option("2.13.0")
        page.locator("[name=to]").select_option("2.14.1")
        expect(page.locator("#results li").first).to_contain_text("clamp")
        expect(page.get_by_role("status")).to_contain_text("no notes for 2.14.0, 2.14.1")
        page.get_by_label("Effect").select_option("error")
        page.get_by_label("Symbol").fill("torch.qr")
        expect(page).to_have_url(re.compile(r"effect=error&symbol=torch\.qr$"))
        page.goto(page.url)
        expect(page.locator("#results li")).to_have_count(1)
        page.locator("#results li a").press("Enter")
        expect(page.locator(":target")).to_contain_text("qr")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_from_a_folder_on_a_phone_no_page_runs_upstream_text_or_overflows(published, page, scheme):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    for file in sorted(published.rglob("*.html")):
        page.goto(file.as_uri())
        if file.name == "upgrade.html":
            expect(page.locator("#results")).to_contain_text("<script>window.ran")
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360], file
        assert page.locator("img, iframe, [onclick], [href^=javascript]").count() == 0
        assert page.locator("link[rel=alternate]").count() == 5
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(re.search(r"\d+", background)[0]) < 50) == (scheme == "dark")
        page.keyboard.press("Tab")
        expect(page.get_by_text("Skip to the content")).to_be_focused()


def test_every_link_inside_the_site_leads_somewhere(published, world):
    pages = {file: BeautifulSoup(file.read_bytes(), "html.parser") for file in published.rglob("*.html")}
    links = [
        (file, tag["href"])
        for file, soup in pages.items()
        for tag in soup.select("[href]")
        if ":" not in tag["href"]
    ]
    local = r'href="http://127.0.0.1:8765/([^"]*)"'
    links += [
        (published / "x", href)
        for feed in ("releases", "breaking", "security")
        for e in world.feed(feed)
        for href in re.findall(local, e.summary)
    ]
    assert len(links) > 100
    for file, href in links:
        path, anchor = urldefrag(href.partition("?")[0])
        target = (file.parent / unquote(path)).resolve() if path else file
        assert target.is_file(), href
        assert not anchor or pages[target].find(id=anchor), href
