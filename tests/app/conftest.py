"""Headless browsers, for the tests of the page."""

import os
import re
import shutil
import threading
from functools import cache

import pytest
from browsing import settled
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from hearts_app.web.roster import Roster
from hearts_app.web.routes import play_app

# Compiling the engine can fall within a request.
PATIENCE_MS = 200_000
COMMANDS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox",),
}
# The page plays without pauses where motion is reduced. This channel drives an ordinary Firefox.
LAUNCH = {
    "chromium": {"args": ["--disable-quic"]},
    "firefox": {"channel": "moz-firefox", "firefox_user_prefs": {"ui.prefersReducedMotion": 1}},
}


def is_fault(message):
    """The browser logs each refusal of bad input, which the page then explains."""
    return message.type == "error" and not re.search(r"status of (400|404|409)", message.text)


@pytest.fixture(scope="module")
def launched():
    @cache
    def launch(name):
        path = next(filter(None, map(shutil.which, COMMANDS[name])), None)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"This test needs {name.capitalize()} on PATH."
            )
        return playwright[name].launch(executable_path=path, **LAUNCH[name])

    with sync_playwright() as playwright:
        yield launch


@pytest.fixture
def browser(launched, request):
    """Chromium, unless the test is marked `in_both_browsers`."""
    return launched(getattr(request, "param", "chromium"))


@pytest.fixture
def touch():
    return False


@pytest.fixture
def servers():
    started = []
    yield started
    for server in started:
        server.shutdown()


@pytest.fixture
def restart(servers):
    """Puts another app at the address of the open page."""
    return lambda app: setattr(servers[-1], "app", app)


@pytest.fixture
def visit(servers, browser, touch):
    """Opens an app's page. The test fails if the page logs an error or asks another host."""
    page, faults = browser.new_page(has_touch=touch, reduced_motion="reduce"), []
    page.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    page.on("console", lambda message: is_fault(message) and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url)
    )

    def open_page(app, address=""):
        servers.append(make_server("127.0.0.1", 0, app, threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02]).start()
        page.goto(f"http://127.0.0.1:{servers[-1].port}/{address}")
        return settled(page)

    yield open_page
    page.close()
    assert faults == []


@pytest.fixture
def deal(visit, tmp_path):
    def start(name, seed=1, opponent="duck", options=""):
        page = visit(play_app(Roster([]), tmp_path, seed), f"#?{options}")
        if name != "standard":
            page.get_by_label("Variant").select_option(label=name)
        page.locator(f".ladder [value={opponent}]").click()
        page.get_by_role("button", name="Deal").click()
        expect(page.locator(".felt")).to_be_visible()
        return settled(page)

    return start
