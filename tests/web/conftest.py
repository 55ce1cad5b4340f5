from contextlib import ExitStack
from importlib.util import find_spec
from urllib.parse import urljoin

import pytest
from bench import require
from web import chromium

from albilich.web.server import Dashboard


@pytest.fixture(scope="module")
def browser():
    require("chromium", chromium.PROGRAM and find_spec("playwright"))
    with chromium.launched() as browser:
        yield browser


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)  # which only a failure waits for
    return expect


@pytest.fixture
def errors():
    found = []
    yield found
    assert not found


@pytest.fixture
def stack(make):
    """It closes before the runs do."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def visit(browser, errors, stack):
    def visit(url, width=1280, height=720):
        page = stack.enter_context(browser.new_page(viewport={"width": width, "height": height}))
        page.set_default_timeout(30_000)
        # The browser logs a refusal or a lost server too, which the page itself must show.
        page.on("console", lambda x: x.type == "error" and not _is_shown(x.text) and errors.append(x.text))
        page.on("pageerror", lambda error: errors.append(error))
        own = urljoin(url, "."), "blob:", "file:"
        page.on("request", lambda request: request.url.startswith(own) or errors.append(request.url))
        page.goto(url)
        return page

    return visit


def _is_shown(message):
    return "status of 400" in message or "net::ERR_" in message


@pytest.fixture
def watch(visit, stack):
    def watch(bench, address="", **size):
        page = visit(stack.enter_context(Dashboard(bench.run)).url + address, **size)
        page.wait_for_selector(".outcome")
        return page

    return watch
