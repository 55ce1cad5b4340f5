"""Starts the machine's own Chromium so that it can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def node(page, id):
    return page.locator(f'.canvas [href="#{id}"]')


def steer(page, where, action, text=None):
    page.locator(where).get_by_role("button", name=action).first.click()
    if text:
        page.locator("dialog textarea").fill(text)
    page.locator("dialog [name=send]").click()
