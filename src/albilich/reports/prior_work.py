"""What the report says of the literature: the search for prior work, and the papers that are still needed."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from albilich.kernel import objects as o
from albilich.kernel.state import State
from albilich.planning.prior_work import main_results, needed, retraction_of, surveys
from albilich.reports import outline as b
from albilich.reports.describe import clip
from albilich.reports.passages import Passages, count

_KINSHIP = {
    "same": "Has the same result",
    "stronger": "Has a stronger result",
    "weaker": "Has a weaker result",
    "method": "Has the method",
    "background": "Background",
}


def how_confirmed(reference: o.Reference) -> str:
    word = {"unconfirmed": "NOT CONFIRMED", "retracted": "RETRACTED"}.get(reference.standing, "Confirmed")
    return f"{word}: {reference.detail.rstrip('.')}."


def what_was_searched(survey: o.Survey) -> str:
    places: dict[str, list[str]] = {}
    for where, query in survey.searched:
        places.setdefault(where, []).append(f"\u201c{clip(query, 100)}\u201d")
    said = [f"Searched {where} for {', '.join(queries)}." for where, queries in places.items()]
    said = said or ["Nothing was searched: this is from a model's memory."]
    return " ".join(said + [f"No answer came from {', '.join(survey.failed)}."] * bool(survey.failed))


def prior_work(say: Passages) -> Iterator[b.Block]:
    done = surveys(say.state)
    for claim, survey in done.items():
        found = count(len(survey.found), "work") if survey.found else "no work"
        yield b.para(b.strong("On "), say.ref(claim), f", {say.author(survey.id)} names {found}.")
        yield b.Quote(say.prose(survey.text))
        yield from b.bullets(
            (
                b.para(
                    b.strong(f"{_KINSHIP[x.relation]}. "),
                    *say.prose.line((x.reference.entry or x.reference.citation).rstrip(".")),
                    ". ",
                    (b.em if x.reference.confirmed else b.strong)(how_confirmed(x.reference)),
                ),
                *say.prose(x.text),
            )
            for x in survey.found
        )
        yield b.para(what_was_searched(survey))
    if any(survey.found for survey in done.values()):
        yield b.para(
            "A confirmed work exists. What it is said to hold is a model's word, and was not reviewed."
        )
    if rest := [claim for claim in main_results(say.state) if claim not in done]:
        why = ", so nothing here says that it is new. "
        yield b.para(
            "Nothing was searched for prior work on ",
            *say.refs(rest),
            why,
            b.Code("albilich prior"),
            " searches.",
        )


def fetch_command(path: Path) -> str:
    return f"albilich fetch {shlex.quote(str(path))}"


def papers_needed(state: State, path: Path) -> list[str]:
    """For a terminal."""
    if not (sources := needed(state)):
        return []
    lines = [f"  {x.id}: {clip(x.location, 200)} {retraction_of(state, x.id)}".rstrip() for x in sources]
    return [
        "The papers that are needed:",
        *lines,
        f"To get them (their citations are sent to arXiv and Crossref): {fetch_command(path)}",
        "Or add your own copies with --ref, or assume a result with `albilich steer RUN grant ID`.",
    ]


def needed_in_report(say: Passages, path: Path) -> Iterator[b.Block]:
    if sources := needed(say.state):
        yield from b.bullets(
            b.para(say.ref(x.id), " ", *say.prose.line(f"{x.location} {retraction_of(say.state, x.id)}"))
            for x in sources
        )
        command = b.Code(fetch_command(Path(path.name)))
        yield b.para(
            command, " gets those that are on arXiv, and says where the others are. Then resume the run."
        )
