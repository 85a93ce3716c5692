"""The page of a symbol's history, and the ways there, in a real browser."""

import pytest
from playwright.sync_api import expect

pytest_plugins = ["browsing"]
pytestmark = pytest.mark.xdist_group("browser")


def test_a_release_page_leads_to_a_symbols_life(page):
    page.goto("packages/widget/2.0.0.html")
    page.locator("#widget-2\\.0\\.0-102").get_by_role("link", name="widget.old_solve").click()
    expect(page.locator("h1")).to_have_text("widget.old_solve")
    expect(page.locator(".lead")).to_have_text(
        "Deprecated in 1.3.0, with its removal promised for 2.0; removed in 2.0.0."
    )
    page.locator("#results li a").first.click()
    expect(page.locator(":target")).to_contain_text("old_solve")


def test_a_name_without_history_is_told_so_and_stays_text(page):
    page.goto("symbol.html?package=widget&name=<img src=x onerror=alert(1)>")
    expect(page.locator(".lead")).to_have_text("We know of no change to it in widget.")
    expect(page.locator("main img")).to_have_count(0)


def test_a_range_has_its_advisories_and_is_copied_as_the_command_prints_it(sample, page, monkeypatch):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("upgrade.html?package=widget&from=1.3.0&to=2.1.0")
    page.get_by_role("button", name="Copy as Markdown").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    monkeypatch.setenv("TRACKER_DATA_DIR", str(sample.data))
    monkeypatch.chdir(sample.root)
    assert copied == sample.cli("changes", "widget", "1.3.0..2.1.0", "--format", "markdown").stdout.strip()
    page.get_by_label("Effect").select_option("security")
    expect(page.locator("#results")).to_contain_text("Zip slip")
