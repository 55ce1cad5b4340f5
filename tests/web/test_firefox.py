"""Formulas in Firefox, which sets MathML by other code than Chromium's."""

import json
from importlib.util import find_spec

import pytest
from bench import require
from reports import samples
from web import firefox

from albilich.web.server import Dashboard

FORMULAS = {
    "fraction": r"$$\frac{a}{b}$$",
    "scripts": r"$x_i^n$",
    "sum": r"$$\sum_{k=1}^{n} k$$",
    "matrix": r"$$\left(\begin{matrix} p \\ q \\ r \end{matrix}\right)$$",
    "aligned": r"\begin{align} u + v + w &= 1 \\ u &= 2 + 3 \end{align}",
    "macro": r"$\abs{z} \in \Z$",
}


def test_formulas_are_set_in_the_panel_and_in_the_graph(make, stack, tmp_path):
    require("firefox", firefox.PROGRAM and find_spec("websockets"))
    bench = make(samples.PROBLEM)
    samples.argued(
        bench, *(f"{name}: {tex}" for name, tex in FORMULAS.items()), statement=r"$\frac{1}{n} > 0$"
    )
    tab = stack.enter_context(firefox.launched(tmp_path / "profile"))
    tab.goto(stack.enter_context(Dashboard(bench.run)).url + "#/proof/main")
    tab.wait_for("aside math")

    def boxes(name, selector):
        place = (
            f"[...document.querySelectorAll('aside p, .node')].find(x => x.textContent.includes('{name}'))"
        )
        return tab.evaluate(
            f"[...{place}.querySelectorAll({json.dumps(selector)})].map(x => x.getBoundingClientRect())"
        )

    assert tab.evaluate("document.querySelectorAll('.unset, merror').length") == 0
    for place in ("fraction:", "main"):
        above, below = boxes(place, "mfrac > *")
        assert above["bottom"] - 2 <= below["top"] and below["left"] < above["right"]
    base, low, high = boxes("scripts:", "msubsup > *")
    assert high["bottom"] < base["bottom"] < low["bottom"] and low["left"] >= base["right"] - 2
    sign, under, over = boxes("sum:", "munderover > *")
    assert over["bottom"] <= sign["top"] + 1 and sign["bottom"] <= under["top"] + 1
    [table], [left, right] = boxes("matrix:", "mtable"), boxes("matrix:", "mo")
    assert min(left["height"], right["height"]) > 0.75 * table["height"]
    first, second = boxes("aligned:", "mtd:nth-child(2) > mo:first-of-type")
    assert first["left"] == pytest.approx(second["left"], abs=1) and first["bottom"] <= second["top"]
    assert len(boxes("macro:", "mo")) == 3
