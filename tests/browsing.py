"""A real browser, and what people do in the sandbox's page. Set SCREENSHOTS to a folder to keep pictures."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
# The address bar's menus take a second to draw for each window. This list replaces Playwright's, so it repeats what
# matters of that: no request of the browser's own, and no input ignored while a page loads.
WITHOUT = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,PaintHolding"
)
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    if not CHROMIUM:
        pytest.skip("The browser tests need chromium or google-chrome on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[WITHOUT])


@contextmanager
def page_at(browser, url, **settings):
    """In a window of its own, where no script may fail."""
    with browser.new_context(**settings) as window:
        page, errors = window.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
    assert errors == []


def picture(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}-{page.viewport_size['width']}.png"))


def send(page, box, text):
    page.get_by_role("textbox", name=box).fill(text)
    page.get_by_role("textbox", name=box).press("Enter")
