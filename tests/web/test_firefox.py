"""Formulas in the machine's own Firefox, which sets MathML by other code than Chromium's."""

import shutil
from importlib.util import find_spec

import pytest
from bench import require
from reports import samples

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
LOOPBACK_ONLY = {"network.dns.disabled": True, "network.proxy.type": 0}
FORMULAS = {
    "fraction": r"$$\frac{a}{b}$$",
    "scripts": r"$x_i^n$",
    "sum": r"$$\sum_{k=1}^{n} k$$",
    "matrix": r"$$\left(\begin{matrix} p \\ q \\ r \end{matrix}\right)$$",
    "aligned": r"\begin{align} u + v + w &= 1 \\ u &= 2 + 3 \end{align}",
    "macro": r"$\abs{z} \in \Z$",
}


@pytest.fixture(scope="module")
def browser():
    require("firefox", PROGRAM and find_spec("playwright"))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # This channel drives a Firefox that Playwright has not patched.
        options = {"channel": "moz-firefox", "executable_path": PROGRAM, "firefox_user_prefs": LOOPBACK_ONLY}
        with playwright.firefox.launch(**options) as browser:
            yield browser


def boxes(paragraph, selector):
    script = "(p, selector) => [...p.querySelectorAll(selector)].map(x => x.getBoundingClientRect().toJSON())"
    return paragraph.evaluate(script, selector)


def test_formulas_are_set_in_the_panel_and_in_the_graph(make, watch, expect):
    bench = make(samples.PROBLEM)
    samples.argued(
        bench, *(f"{name}: {tex}" for name, tex in FORMULAS.items()), statement=r"$\frac{1}{n^2} > 0$"
    )
    page = watch(bench, "#/proof/main")
    expect(page.locator("aside math")).to_have_count(len(FORMULAS) + 1)
    expect(page.locator(".unset, merror")).to_have_count(0)
    shown = {name: page.locator("aside p", has_text=f"{name}:") for name in FORMULAS}

    for place in (shown["fraction"], page.locator('.node[href="#main"]')):
        above, below = boxes(place, "mfrac > *")
        assert above["bottom"] <= below["top"] and below["left"] < above["right"]
    base, low, high = boxes(shown["scripts"], "msubsup > *")
    assert high["bottom"] < base["bottom"] < low["bottom"] and low["left"] >= base["right"] - 2
    sign, under, over = boxes(shown["sum"], "munderover > *")
    assert over["bottom"] <= sign["top"] + 1 and sign["bottom"] <= under["top"] + 1
    [table], [left, right] = boxes(shown["matrix"], "mtable"), boxes(shown["matrix"], "mo")
    assert min(left["height"], right["height"]) > 0.75 * table["height"]
    first, second = (x for x in boxes(shown["aligned"], "mtd:nth-child(2) > mo:first-of-type"))
    assert first["left"] == pytest.approx(second["left"], abs=1) and first["bottom"] <= second["top"]
    assert "ℤ" in shown["macro"].inner_text()  # noqa: RUF001
