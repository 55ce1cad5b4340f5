"""An evaluation's figures: each run, each arm, and the paired differences between arms."""

import math
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import asdict

from albilich.evals.grades import Grade, Grades, Question
from albilich.evals.intervals import Estimate, mean, rate
from albilich.evals.measures import Measure, measure, question_of
from albilich.evals.sampling import LeftOut
from albilich.evals.trials import Trial


class Row(Measure, frozen=True, kw_only=True):
    item: str
    """The name in its path. A suite's ids need not be unique."""
    has_reference: bool
    key: str | None
    """Of its question for the judge, if it has both an answer and a reference."""
    grade: Grade | None

    @property
    def finished(self) -> bool:
        return self.stop_reason is not None


class Metric(Struct, frozen=True):
    title: str
    of: Callable[[Row], float | None]
    """None where it does not apply."""
    is_rate: bool = False
    is_share: bool = False


def _matches(row: Row) -> bool | None:
    """A run with no answer has missed. One that awaits the judge is not counted yet."""
    if not row.has_reference or (row.key and not row.grade):
        return None
    return row.grade is not None and row.grade.verdict == "match"


def _solved_and_matches(row: Row) -> bool | None:
    return _matches(row) and row.outcome == "solved"


def _error(label: str, wrong: str, field: str) -> Callable[[Row], bool | None]:
    def made(row: Row) -> bool | None:
        return getattr(row, field) == wrong if row.label == label and row.outcome != "undecided" else None

    return made


_COSTS = {
    "tasks": Metric("tasks", attrgetter("tasks")),
    "tokens": Metric("tokens, gross", attrgetter("tokens")),
    "input": Metric("tokens, input", attrgetter("input")),
    "output": Metric("tokens, output", attrgetter("output")),
    "uncached": Metric("tokens, uncached", attrgetter("uncached")),
    "dollars": Metric("US dollars", attrgetter("dollars")),
    "minutes": Metric("minutes", attrgetter("minutes")),
    "task_minutes": Metric("minutes, summed over tasks", attrgetter("task_minutes")),
    "refused": Metric(
        "replies refused", lambda r: r.refused / r.replies if r.replies else None, is_share=True
    ),
    "lost": Metric(
        "tasks lost to refusals", lambda r: r.lost_to_refusals / r.tasks if r.tasks else None, is_share=True
    ),
}
METRICS = {
    "problems": {
        "solved": Metric("solved", lambda row: row.outcome == "solved", True),
        "match": Metric("answer matches", _matches, True),
        "solved_and_match": Metric("solved, and answer matches", _solved_and_matches, True),
        **_COSTS,
        "claims": Metric("claims", attrgetter("claims")),
        "verified": Metric("claims verified", attrgetter("verified")),
        "spine_share": Metric("tokens on the final spine", attrgetter("spine_share"), is_share=True),
    },
    "proofs": {
        "false_acceptance": Metric("false acceptance", _error("incorrect", "accepted", "outcome"), True),
        "false_rejection": Metric("false rejection", _error("correct", "rejected", "outcome"), True),
        "first_false_acceptance": Metric(
            "false acceptance, first review alone", _error("incorrect", "accepted", "first_review"), True
        ),
        "first_false_rejection": Metric(
            "false rejection, first review alone", _error("correct", "rejected", "first_review"), True
        ),
        **_COSTS,
    },
}


class Results(Struct, frozen=True):
    kind: str
    runs: list[Row]
    arms: dict[str, dict[str, Estimate]]
    """Over the finished runs."""
    differences: dict[str, dict[str, Estimate]]
    """Each later arm minus the first, over the pairs of finished runs."""
    left_out: list[LeftOut]


def questions(trials: Sequence[Trial]) -> list[Question]:
    return [q for trial in trials if trial.item.answer and (q := question_of(trial, measure(trial)))]


def _rows(trials: Sequence[Trial], grades: Grades) -> Iterator[Row]:
    for trial in trials:
        measured = measure(trial)
        question = question_of(trial, measured)
        grades.pending([question] if question else [])
        yield Row(
            **asdict(measured),
            item=trial.item.name,
            has_reference=trial.item.answer is not None,
            key=question.key if question else None,
            grade=grades.get(question.key) if question else None,
        )


def _values(rows: Sequence[Row], arm: str, metric: Metric) -> dict[tuple[str, int], float]:
    counted = (row for row in rows if row.arm == arm and row.finished)
    return {(row.item, row.repeat): value for row in counted if (value := metric.of(row)) is not None}


def results(trials: Sequence[Trial], grades: Grades, left_out: Sequence[LeftOut] = ()) -> Results:
    kind = "problems" if trials[0].item.proof is None else "proofs"
    rows = list(_rows(trials, grades))
    arms: dict[str, dict[str, Estimate]] = {row.arm: {} for row in rows}
    first, *others = arms
    differences: dict[str, dict[str, Estimate]] = {arm: {} for arm in others}
    for name, metric in METRICS[kind].items():
        base, most = _values(rows, first, metric), 1 if metric.is_rate or metric.is_share else math.inf
        for arm in arms:
            values = _values(rows, arm, metric)
            own = [(item, value) for (item, _), value in values.items()]
            if figure := rate(own) if metric.is_rate else mean(own, 0, most):
                arms[arm][name] = figure
            paired = [(key[0], value - base[key]) for key, value in values.items() if key in base]
            if arm != first and (figure := mean(paired, -most, most)):
                differences[arm][name] = figure
    return Results(kind, rows, arms, differences, list(left_out))
