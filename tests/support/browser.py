"""Chromium, on a phone and on a desktop, with the checks that every page must pass."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.console import PASSWORD
from tests.support.worker import Worker

# One size is checked in the light palette, and the other in the dark.
SCREENS = {"phone": (390, 844, "dark"), "desktop": (1280, 860, "light")}
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Chromium spends more on emulating a GPU, on its own toolbar and on spare processes than on our pages. This list
# replaces Playwright's, so its last row repeats those of Playwright's that keep the browser quiet.
UNUSED_FEATURES = [
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton",
    "RenderDocument,SpareRendererForSitePerProcess",
    "AimEnabled,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
]
LEAN = [
    *("--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu"),
    f"--disable-features={','.join(UNUSED_FEATURES)}",
    "--enable-features=NetworkServiceInProcess2",
    "--js-flags=--no-turbofan --no-maglev --single-threaded",  # No page lives long enough to repay optimising.
]
# The headless shell is Chromium without its own user interface, which takes about a third less CPU.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]

# Filtered in the page, because passing all of axe-core's results to Python takes longer than finding them.
GRAVE_VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(one => ["serious", "critical"].includes(one.impact))
    .map(one => [one.id, one.nodes.slice(0, 3).map(node => node.html.slice(0, 150))])"""

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := next(filter(None, map(shutil.which, PROGRAMS)), None)):
        (pytest.fail if os.environ.get("CI_REQUIRES_BROWSER") else pytest.skip)("There is no `chromium` on PATH.")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium, args=QUIET + LEAN) as browser:
        yield browser


def apart(work):
    """Playwright keeps an event loop in this thread, where Django refuses queries."""
    with ThreadPoolExecutor() as threads:
        return threads.submit(work).result()


class WorkerApart(Worker):
    def drain(self):
        apart(super().drain)


@pytest.fixture
def worker(acme):
    return WorkerApart(acme.id)


class Tab:
    def __init__(self, page, url, screen, folder):
        self.page, self.url, self.screen, self.folder = page, url, screen, folder
        self.allowed = [url, "data:"]

    def sign_in(self, person):
        self.page.goto(f"{self.url}/console")
        self.fill(Organisation=person.slug)
        self.press("Continue")
        self.fill(Email=person.email, Password=PASSWORD)
        self.check("sign-in")
        self.press("Sign in")

    def fill(self, **typed):
        for label, text in typed.items():
            self.page.get_by_label(label.replace("_", " "), exact=True).first.fill(text)

    def press(self, name, within=None):
        scope = within or self.page
        scope.get_by_role("button", name=name, exact=True).or_(
            scope.get_by_role("link", name=name, exact=True)
        ).first.click()

    def manage(self, title):
        self.press("Manage")
        self.page.locator(".tiles strong").get_by_text(title, exact=True).click()

    def sees(self, text):
        expect(self.page.locator("main").get_by_text(text).locator("visible=true").first).to_be_visible()

    def card(self, text):
        return self.page.locator(".card", has_text=text)

    def check(self, name):
        self.page.wait_for_load_state()
        expect(self.page.locator(".decide[inert]")).to_have_count(0)
        if self.folder:
            self.page.screenshot(path=Path(self.folder, f"{name}-{self.screen}.png"), full_page=True)
        self.page.evaluate(Axe().axe_script)
        assert self.page.evaluate(GRAVE_VIOLATIONS) == [], name
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} scrolls sideways"


@pytest.fixture(params=SCREENS)
def tab(request, api_url, browser):
    width, height, scheme = SCREENS[request.param]
    troubles = []
    with browser.new_context(viewport={"width": width, "height": height}, color_scheme=scheme) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and troubles.append(message.text))
        tab = Tab(page, api_url, request.param, request.config.getoption("--screenshots"))
        page.on("request", lambda sent: sent.url.startswith(tuple(tab.allowed)) or troubles.append(sent.url))
        yield tab
    assert troubles == []
