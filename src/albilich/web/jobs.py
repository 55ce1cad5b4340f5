"""Computations while they run, and the files that they leave."""

from collections.abc import Iterator
from urllib.parse import urlencode

from albilich.kernel import objects as o
from albilich.reports.markup import Child, el
from albilich.reports.prose import printable
from albilich.web.scene import Scene

TAIL = 2_000


def progress(scene: Scene, id: str) -> Child:
    """Of one that is running, or running again."""
    if not (job := scene.jobs.get(id)):
        return None
    output = (
        el("pre.saying", el("code", printable(job["output"][-TAIL:].rstrip()))) if job["output"] else None
    )
    return el(
        "div.live", el("p.quiet", f"{job['progress'].capitalize()}."), output, scene.buttons(id, "cancel")
    )


def files(scene: Scene, id: str) -> Iterator[Child]:
    for file in (file for result in scene.state.on(id, o.Result) for file in result.files):
        address = "file?" + urlencode({"job": id, "name": file.name})
        yield el(
            "p.quiet", "It left ", el("a", printable(file.name), href=address), f", {file.size:,} bytes."
        )
