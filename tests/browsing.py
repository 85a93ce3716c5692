"""A plugin for the site's tests: the sample site, served under a path, and a page of Chromium."""

import os
import shutil

import pytest
import sample_site
from conftest import World, isolate, service_variables
from fake_services import FakeServices
from playwright.sync_api import expect, sync_playwright

from tracker.serve import server

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
# No outside name resolves. The others only save time.
FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    "--disable-site-isolation-trials",
    "--disable-features=RenderDocument,PaintHolding,SpareRendererForSitePerProcess,InitialWebUI,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,Translate,OptimizationHints,MediaRouter",
]
# Only a test that fails waits this long.
PATIENCE_MS = 90_000


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Tests only read it."""
    root = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch, FakeServices() as services:
        isolate(patch, root)
        for name, value in service_variables(services.url).items():
            patch.setenv(name, value)
        sample_site.stock(services)
        world = World(root, services)
        world.configure(sample_site.SOURCES)
        world.run()
    return world


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def tab(sample):
    if BROWSER is None and not os.environ.get("CI"):
        pytest.skip("no Chromium is installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, server.serving(sample.data, "127.0.0.1", 0) as port:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=FLAGS)
        opened = browser.new_page(base_url=f"http://127.0.0.1:{port}/site/")
        opened.set_default_timeout(PATIENCE_MS)
        opened.requested, opened.errors = [], []
        opened.on("request", lambda request: opened.requested.append(request.url))
        opened.on("pageerror", lambda error: opened.errors.append(error))
        yield opened


@pytest.fixture
def page(tab):
    """Fails a test in which a script fails, or a page asks for anything from elsewhere."""
    tab.requested, tab.errors = [], []
    yield tab
    tab.unroute_all()
    outside = [url for url in tab.requested if not url.startswith(("http://127.0.0.1:", "file:"))]
    assert (outside, tab.errors) == ([], [])
