"""The outcomes of one script's cases, as that of one computation."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from albilich.cas.files import merged
from albilich.cas.outcome import Limits, Outcome, State
from albilich.kernel.objects import MAX_TEXT

PLACEHOLDER = "@CASE@"


def section(case: str, state: str, output: str) -> str:
    # The heading is one line whatever the case is, so that it cannot pass for a result.
    return f"[case {' '.join(case.split())}: {state}]\n{output.rstrip()}".rstrip()


def listing(cases: Sequence[str], outcomes: Mapping[int, Outcome]) -> list[str]:
    """In the order of the cases, wherever and whenever each one ran."""
    parts = [section(cases[n], outcomes[n].state, outcomes[n].output) for n in sorted(outcomes)]
    return parts if sum(len(part) + 1 for part in parts) <= MAX_TEXT else [*_terse(cases, outcomes)]


def _terse(cases: Sequence[str], outcomes: Mapping[int, Outcome]) -> Iterator[str]:
    """Neighbours that ended well and printed equally many lines share a heading."""

    def kind(entry: tuple[int, int]) -> tuple[int, int | None]:
        place, n = entry
        text = outcomes[n].output.rstrip()
        return n - place, text.count("\n") + bool(text) if outcomes[n].state == "ok" else None

    for (_, lines), entries in groupby(enumerate(sorted(outcomes)), kind):
        group = [n for _, n in entries]
        if lines is None or len(group) == 1:
            yield from (section(cases[n], outcomes[n].state, outcomes[n].output) for n in group)
        else:
            yield f"[cases number {group[0] + 1} to {group[-1] + 1}: ok, with {lines} line(s) each]"
            yield from (outcomes[n].output.rstrip() for n in group if lines)


def combined(
    cases: Sequence[str], outcomes: Mapping[int, Outcome], limits: Limits, state: State = "ok", why: str = ""
) -> Outcome:
    """`ok` only if every case is. If they were stopped early, `state` and `why` say so."""
    ordered = [outcomes[n] for n in sorted(outcomes)]
    failed = [outcome.state for outcome in ordered if outcome.state != "ok"]
    left = len(cases) - len(ordered)
    rest = f"; {why}" * bool(why) + f", with {left} left out" * bool(why and left)
    last = f"[{len(ordered) - len(failed)} of {len(cases)} cases ended ok{rest}]\n"
    output = "\n".join([*listing(cases, outcomes), last])
    if len(encoded := output.encode(errors="replace")) > limits.output_bytes or (left and not why):
        kept = encoded[: limits.output_bytes].decode(errors="ignore")
        output = f"{kept}\n[the cases together passed the output cap]\n"
        failed.append("error")
    return Outcome(
        failed[0] if failed and state == "ok" else state,
        output,
        "; ".join(sorted({outcome.version for outcome in ordered} - {""})),
        sum(outcome.seconds for outcome in ordered),
        merged({n: outcome.files for n, outcome in outcomes.items()}),
        tuple(name for outcome in ordered for name in outcome.unkept),
    )
