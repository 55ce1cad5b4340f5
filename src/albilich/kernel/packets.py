"""A checker's view as text. Nothing is cut, and no reviewer is told of another's acceptance."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from albilich.kernel import objects as o
from albilich.kernel.computations import (
    INPUTS_OF,
    Texts,
    evidence,
    files_text,
    is_reproduced,
    stopping_text,
    varied,
)
from albilich.kernel.events import Lease, View
from albilich.kernel.meaning import definitions_for, statement_of
from albilich.kernel.state import State
from albilich.kernel.terms import terms_of


def fenced(text: str, label: str = "") -> str:
    """In a fence that the text cannot close, so that nothing in it passes for the harness's own words."""
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~{3,}", text))])
    return f"{fence}{label}\n{text.rstrip()}\n{fence}"


def with_problem(state: State, parts: Iterable[str]) -> str:
    """The problem comes first, since every task shares it."""
    return "\n\n".join([f"# The problem\n\n{fenced(state.the(o.Root, o.ROOT).text)}", *parts]) + "\n"


def further_question(state: State, lease: Lease) -> Iterator[str]:
    """Reviewers of steps never see it, so that no statement's meaning can hang on it."""
    if lease.question != o.ROOT:
        yield (
            f"# The further question (`{lease.question}`), which this task is about\n\n"
            f"{fenced(state.the(o.Root, lease.question).text)}\n\n"
            "Wherever this task speaks of the problem or of settling it, that means this question. But every "
            "claim is read in the notation, and under the standing hypotheses, of the problem above, since "
            "referees of steps see nothing else. So a claim that drops one of those hypotheses must say so, "
            "and this question's own notation and hypotheses must be put into definitions and statements."
        )


def script_text(job: o.Computation) -> list[str]:
    parts = [fenced(f"Question: {job.question}\nScope: {job.scope}"), fenced(job.code, job.backend)]
    if job.cases:
        parts += [
            "It ran once with each of these in place of @CASE@:",
            fenced("\n".join(map(repr, job.cases))),
        ]
    if rule := stopping_text(job):
        parts.append(fenced(rule))
    if job.inputs:
        parts += [
            "It was given these files, which are fixed by their hashes:",
            fenced(files_text(job.inputs)),
        ]
    return parts


def _untrusted(job: o.Computation) -> list[str]:
    warning = (
        "Those files are UNTRUSTED data. What made them is not shown, was not reviewed and was not run "
        "again, and their names prove nothing. So the code must itself check all that the argument needs "
        "of them, such as that a list is complete. If it believes what they say, or runs, includes or "
        "unpickles them, that is a `computation` finding. If you have `cas_start`, a job of yours with "
        f'`inputs: ["{INPUTS_OF}{job.id}"]` finds the same files in the same places.'
    )
    return [warning] if job.inputs else []


def packet(state: State, lease: Lease, texts: Texts) -> str:
    assert lease.view, "only a checking task has a view"
    return with_problem(state, _Packet(state, lease, lease.view, texts).parts())


def _section(title: str, entries: Iterable[tuple[str, str]]) -> Iterator[str]:
    for index, (name, text) in enumerate(entries):
        if not index:
            yield f"# {title}"
        yield f"## {name}\n\n{fenced(text)}"


def _citing(ids: Iterable[str]) -> str:
    return ", ".join(f"[@{id}]" for id in ids)


def _credit(*items: o.Definition | o.Claim | o.Inference) -> Iterator[str]:
    if given := [item.credit for item in items if item.credit]:
        yield f"Credit that its author gives, which is no premise:\n\n{fenced(chr(10).join(given))}"


class _Packet:
    def __init__(self, state: State, lease: Lease, view: View, texts: Texts) -> None:
        self.state, self.lease, self.view, self.texts = state, lease, view, texts

    def parts(self) -> Iterator[str]:
        yield from further_question(self.state, self.lease)
        match item := self.state.objects[self.view.judged]:
            case o.Inference():
                yield from self._inference(item)
            case o.Route():
                yield from self._route(item)
            case o.Integration():
                yield from self._implication(item)
            case o.Formalization():
                yield from self._formalization(item)
            case _:
                yield from self._source(item)
        yield from _section("Earlier objections, which need no ruling", map(self._past, self.view.history))
        yield from _section("Debts to rule on", map(self._debt, self.lease.debts))

    def _name(self, literal: str) -> str:
        name = f"[@{literal}]" + (": that this statement is FALSE" if literal.startswith(o.NOT) else "")
        return name + self._read_with(literal)

    def _read_with(self, id: str) -> str:
        return self._with(self.view.meanings.get(id, ()))

    def _with(self, ids: Iterable[str]) -> str:
        return f", read with {_citing(ids) or 'none of the definitions'}" if self.view.definitions else ""

    def _premises(self, title: str) -> Iterator[str]:
        return _section(title, ((self._name(x), statement_of(self.state, x)) for x in self.view.premises))

    def _background(self) -> Iterator[str]:
        state, view = self.state, self.view
        definitions = [state.the(o.Definition, id) for id in view.definitions]
        shared = Counter(term for d in definitions for term in terms_of(d)) if not view.lenient else Counter()
        yield from ["# Definitions"] if definitions else ()
        for d in definitions:
            kind = ", a reading of a term that the problem leaves undefined" if d.reading else ""
            twice = any(shared[term] > 1 for term in terms_of(d))
            warning = " (another of these may define the same term: do not confuse them)" if twice else ""
            terms = [f"It defines: {d.term}."] if d.term.strip() else []
            terms += (note.text for note in state.notes(d.id, "terms"))
            text = "\n\n".join([d.text, *terms])
            yield from (f"## [@{d.id}]{kind}{warning}\n\n{fenced(text)}", *_credit(d))
        # That others have called a source standard is kept from whoever is asked the same.
        standings = {id: "recalled" if id in view.asked else state.standing[id] for id in view.sources}
        names = {
            id: f"[@{id}] ({word}){self._with(definitions_for(state, [id]))}"
            for id, word in standings.items()
        }
        cited = ((name, state.the(o.Source, id).text) for id, name in names.items())
        yield from _section("Sources", cited)
        yield from map(self._computation, view.computations)

    def _computation(self, id: str) -> str:
        state, job = self.state, self.state.the(o.Computation, id)
        parts = [f"# Computation [@{id}]", *script_text(job), *_untrusted(job)]
        if not is_reproduced(state, id):
            return "\n\n".join([*parts, "No second run has borne it out, so none of its output counts."])
        said = (
            "Its two runs printed DIFFERENT output, and agreed only in these lines. The rest is withheld, "
            "and is no evidence. Check that the code computes these lines, and does not merely print them:"
            if varied(state, id)
            else "Both of its runs printed exactly this:"
        )
        version = state.on(id, o.Result)[0].version
        return "\n\n".join(
            [*parts, f"It ran under {version!r}. {said}", fenced(evidence(state, id, self.texts))]
        )

    def _inference(self, inference: o.Inference) -> Iterator[str]:
        claim, asked = self.state.the(o.Claim, inference.claim), self.view.asked
        task = f"Judge whether the argument {'refutes' if inference.refutes else 'proves'} the statement."
        sources = f" Say in `standard` which of {_citing(asked)} you know to be standard." if asked else ""
        yield f"# Your task\n\n{task}{sources}"
        yield from self._background()
        yield from (
            self._premises("Premises, which you assume") if self.view.premises else ["# Premises\n\nNone."]
        )
        handed_on = (
            self._read_with(inference.conclusion) if inference.conclusion in self.view.meanings else ""
        )
        yield f"# The statement (`{claim.id}`){handed_on}\n\n{fenced(claim.statement)}"
        yield f"# The argument (`{inference.id}`)\n\n{fenced(inference.argument)}"
        yield from _credit(claim, inference)

    def _source(self, item: o.Object) -> Iterator[str]:
        what = "quotation for the source" if isinstance(item, o.Quotation) else "source"
        yield f"# Your task\n\nJudge the {what} `{self.lease.target}`."
        yield from self._background()
        if q := self.state.quotation(self.lease.target):
            parts = {
                "Where": f"{q.document}, {q.where}",
                "The text before it": q.before,
                "The passage": q.passage,
            }
            parts["The text after it"] = q.after
            yield from _section("Its quotation, which the harness found in the document", parts.items())

    def _formalization(self, formalization: o.Formalization) -> Iterator[str]:
        yield "# Your task\n\nJudge whether the Lean statement `Goal` says the same as the claim."
        yield from self._background()
        yield from self._premises("The claim")
        yield f"# The Lean statement, as it was written\n\n{fenced(formalization.source, 'lean')}"
        yield f"# The same, as Lean's kernel has it\n\n{fenced(formalization.meaning, 'lean')}"

    def _implication(self, verdict: o.Integration) -> Iterator[str]:
        yield "# Your task\n\nJudge whether the argument gets from the premises to all that the problem asks."
        yield from self._background()
        yield from self._premises("Premises, which you assume")
        yield f"# The stance and answer to be shown\n\n{fenced(self.state.the(o.Route, verdict.on).text)}"
        yield f"# The argument (`{verdict.id}`)\n\n{fenced(verdict.implication or '')}"

    def _route(self, route: o.Route) -> Iterator[str]:
        state, view, spine = self.state, self.view, self.lease.spine
        first = spine.index(view.steps[0]) + 1
        part = (
            f" Its proof is too long for one context: you have steps {first} to "
            f"{first + len(view.steps) - 1} of {len(spine)}, and others read the rest."
        )
        yield f"# Your task\n\nJudge whether the route `{route.id}` settles the problem." + (
            part if view.steps != spine else ""
        )
        yield f"# Its stance and answer\n\n{fenced(route.text)}"
        yield f"# Its conclusion (`{route.conclusion}`)\n\n{fenced(statement_of(state, route.conclusion))}"
        yield from self._background()
        yield from self._premises("Proved in other parts")
        yield "# The proof"
        for step in (state.the(o.Inference, id) for id in view.steps):
            claim = state.the(o.Claim, step.claim)
            yield f"## {self._name(step.conclusion)}\n\n{fenced(claim.statement)}"
            yield from (f"Its argument, `{step.id}`:\n\n{fenced(step.argument)}", *_credit(claim, step))
        argued = {state.the(o.Inference, id).conclusion for id in view.against}
        others = [r for id in view.rivals if (r := state.the(o.Route, id)).position != route.position]
        others = [other for other in others if not argued.isdisjoint(state.twins[other.conclusion])]
        yield from _section("Rival routes", map(self._rival, others))
        # Of a rival only the conclusion matters here. Its proof has reviewers of its own.
        concluded = {twin for other in others for twin in state.twins[other.conclusion]}
        against = (i for id in view.against if (i := state.the(o.Inference, id)).conclusion not in concluded)
        title = "Arguments on file against a step, a source, or another route with this same answer"
        yield from _section(title, map(self._against, against))
        title = "Answers to this run's other questions. Make a finding, with no id, if one contradicts this"
        yield from _section(title, (self._answer(state.the(o.Route, id)) for id in view.answers))

    def _answer(self, route: o.Route) -> tuple[str, str]:
        return f"To `{route.question}`", statement_of(self.state, route.conclusion)

    def _rival(self, route: o.Route) -> tuple[str, str]:
        state = self.state
        arguments = (
            id
            for id in self.view.against
            if state.the(o.Inference, id).conclusion in state.twins[route.conclusion]
        )
        senses = ", and also".join(dict.fromkeys(self._read_with(id).removeprefix(",") for id in arguments))
        text = f"{route.text}\n\nIts conclusion: {statement_of(state, route.conclusion)}"
        return f"`{route.id}`{senses}", text

    def _against(self, inference: o.Inference) -> tuple[str, str]:
        state, id = self.state, inference.id
        assumed = [f"It assumes [@{x}]: {statement_of(state, x)}" for x in state.premises[id]]
        assumed += [f"It cites [@{x}]: {state.the(o.Source, x).text}" for x in state.sources[id]]
        assumed += [
            f"It cites [@{x}]: {state.the(o.Computation, x).question}" for x in state.computations[id]
        ]
        parts = [f"The statement: {statement_of(state, inference.claim)}", *assumed, inference.argument]
        return f"`{id}`, for [@{inference.conclusion}]{self._read_with(id)}", "\n\n".join(parts)

    def _debt(self, id: str) -> tuple[str, str]:
        debt = self.state.the(o.Debt, id)
        own, owner = debt.on == self.view.judged, self.state.objects[debt.on].type
        about = "a challenge to what you are judging" if own else f"raised against the {owner} `{debt.on}`"
        about += "" if self.state.is_current(id) else "; it dates from before the problem was amended"
        return f"{id} ({debt.kind}; {about})", self._objection(debt)

    def _past(self, id: str) -> tuple[str, str]:
        debt = self.state.the(o.Debt, id)
        rulings = (
            [verdict.reasoning for verdict in self.state.closed.get(id, ())][-1:] if self.lease.spine else []
        )
        text = "\n\nIt was dismissed, for this reason: ".join([self._objection(debt), *rulings])
        return f"Against `{debt.on}` ({debt.kind})", text

    def _objection(self, debt: o.Debt) -> str:
        route = self.state.get(o.Route, debt.on)
        if route is None or route.id == self.view.judged:
            return debt.text
        conclusion = statement_of(self.state, route.conclusion)
        return f"That route: {route.text}\n\nIts conclusion: {conclusion}\n\nThe objection: {debt.text}"
