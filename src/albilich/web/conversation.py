"""The user's questions about the run, and their answers."""

from collections.abc import Iterator
from typing import Any

from albilich.kernel import objects as o
from albilich.kernel.outcome import verdicts_of
from albilich.reports import outline as b
from albilich.reports.describe import headline
from albilich.reports.markup import Child, el
from albilich.reports.prose import printable
from albilich.web.scene import Scene


def proposal(scene: Scene, direction: dict[str, Any]) -> Child:
    lead = b.strong(f"Proposed: {direction['action']}"), " on ", scene.say.ref(direction["target"]), "."
    return b.led(lead, scene.say.prose(direction["text"]))


def _link(scene: Scene, item: o.Object) -> Child:
    verdict = verdicts_of(scene.state).get(item.id)
    standing = verdict.outcome if verdict else scene.standing(item) or headline(scene.state, item)[0]
    return el("p.quiet.linked", scene.say.ref(item.id), ": ", standing)


def _answer(scene: Scene, turn: dict[str, Any]) -> Iterator[Child]:
    if turn["state"] == "answered":
        linked = filter(None, (scene.state.objects.get(link["id"]) for link in turn["links"]))
        yield scene.say.prose(turn["answer"]), [_link(scene, item) for item in linked]
        yield el("p.quiet", f"Answered by {turn['by']}, and not reviewed.")
    elif turn["state"] == "working":
        yield el("p.quiet.live", "The answer is being written.")
    elif turn["state"] == "waiting":
        yield el("p.quiet", "It waits for an outside worker.")
    else:
        yield el("p.trouble", "No answer. ", printable(turn["failure"]))
    if direction := turn["proposal"]:
        given = el("p.quiet", "You have given this direction.")
        yield (
            proposal(scene, direction),
            given if direction["confirmed"] else scene.buttons(turn["id"], "confirm"),
        )


def _turn(scene: Scene, turn: dict[str, Any]) -> Child:
    question = el("div.statement", scene.say.prose(turn["question"]))
    return el("article", question, _answer(scene, turn), data_key=turn["id"])


def page(scene: Scene) -> Iterator[Child]:
    yield el("p.quiet", "A model that can read the run, and change nothing, answers your questions about it.")
    yield scene.buttons("root", "ask")
    turns = [turn for turn in scene.run.conversation() if turn["id"] in scene.state.objects]
    yield scene.listed("Questions, the newest first", turns[::-1], _turn, "None yet.")
