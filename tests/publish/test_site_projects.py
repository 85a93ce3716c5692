"""The page of projects, in a real browser."""

import pytest
from conftest import SOURCES
from playwright.sync_api import expect

pytest_plugins = ["browsing"]


@pytest.mark.parametrize("width", [390, 1280])
def test_a_lead_goes_from_a_cell_to_its_findings_and_its_upgrade(world, services, page, width):
    services.wheel("widget", "1.0.0", "def save(): ...")
    services.wheel("widget", "2.0.0", "")
    services.release("v2.0.0", "# Breaking changes\n- Remove `widget.save` <img src=x> (#1)")
    world.write("repos/a-project-with-a-rather-long-name/requirements.txt", "widget==1.0.0")
    world.write("repos/a-project-with-a-rather-long-name/a&b.py", "import widget\nwidget.save()")
    world.configure(SOURCES + "watches:\n  repos: {path: repos/*, show_paths: true}\n")
    world.run()
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((world.data / "site" / "index.html").as_uri())
    page.get_by_role("link", name="Projects").click()
    page.locator("td").get_by_role("link", name="breaks").click()
    expect(page.locator("section:target")).to_contain_text("a&b.py:2")
    assert page.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [width, 0]
    page.get_by_role("link", name="1 behind").click()
    expect(page.locator("#results")).to_contain_text("widget.save")
