"""How soon the dashboard shows a large run, a part of it and a change to it, in Chromium.

Usage: python benchmarks/dashboard.py [CLAIMS]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from bench import Bench
from reports.samples import large
from web.chromium import launched

from albilich import Run
from albilich.web.server import Dashboard

TRIES = 7
PAINTED = """selector => new Promise(done => {
    const afterPaint = () => setTimeout(done);
    const look = () => requestAnimationFrame(document.querySelector(selector) ? afterPaint : look);
    look();
})"""


def show(name: str, seconds: list[float]) -> None:
    print(f"{name}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


def main(size: int) -> None:
    first, changes, near, grave = [], [], [], []
    with tempfile.TemporaryDirectory() as folder, launched() as browser:
        bench = Bench(Path(folder, "large.albilich"))
        large(bench, size)
        proved = [id for id, x in bench.run.status()["claims"].items() if x["status"] != "open"]
        for id in proved[-TRIES:]:
            with Run.open(bench.path) as run, Dashboard(run) as dashboard, browser.new_page() as page:
                start = time.perf_counter()
                page.goto(dashboard.url, wait_until="commit")
                page.evaluate(PAINTED, ".canvas .node")
                first.append(time.perf_counter() - start)
                time.sleep(1)
                start = time.perf_counter()
                page.evaluate("id => location.hash = `#/proof/${id}`", id)
                page.evaluate(PAINTED, "[data-large=near]")
                near.append(time.perf_counter() - start)
                start = time.perf_counter()
                page.evaluate("document.querySelector('[data-action=retract]').click()")
                page.evaluate(PAINTED, "dialog[open] .changes")
                grave.append(time.perf_counter() - start)
                page.evaluate("document.querySelector('dialog').close(), location.hash = '#/proof'")
                time.sleep(1)
                # Through another connection to the file, as `albilich steer` would.
                start = time.perf_counter()
                bench.run.steer("challenge", id, "Why?")
                page.evaluate(PAINTED, f'.node.challenged[href="#{id}"]')
                changes.append(time.perf_counter() - start)
        print(f"{size:,} claims, {bench.run.desk.store.seq:,} events, {TRIES} tries")
        bench.run.close()
    show("first view", first)
    show("a claim's neighbours", near)
    show("what a retraction would change", grave)
    show("a change", changes)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
