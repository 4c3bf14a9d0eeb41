import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.webapp.serving import serving

PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    return program


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    """What a newcomer gets: an empty home, and default settings."""
    with serving(tmp_path_factory.mktemp("newcomer")) as running:
        yield running


@pytest.fixture(scope="package")
def context(chromium):
    """One for all tests, so that Gradio's scripts are fetched and compiled once."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        shared = browser.new_context(
            viewport={"width": 1280, "height": 900}, reduced_motion="reduce"
        )
        shared.set_default_timeout(PATIENCE_MS)
        yield shared
        browser.close()


@pytest.fixture
def page(context):
    """A page that must not fail, and must not even try to reach another host."""
    opened, faults = context.new_page(), []

    def check_request(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            faults.append(request.url)

    def check_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    opened.on("request", check_request)
    opened.on("console", check_message)
    opened.on("pageerror", lambda error: faults.append(error))
    yield opened
    opened.close()
    assert not faults
