"""All that a paper is written from, taken out of the run that found the results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

import msgspec
from msgspec import Struct

from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.authority import AUTHOR, ROLES
from albilich.kernel.computations import Texts, evidence
from albilich.kernel.meaning import definitions_for
from albilich.kernel.outcome import verdicts_of
from albilich.kernel.packets import fenced, script_text
from albilich.kernel.signatures import signers
from albilich.kernel.state import State
from albilich.kernel.status import status_of
from albilich.kernel.views import whole_proof
from albilich.paper.gate import Gate
from albilich.planning.contributed import person
from albilich.planning.frontier import frontier_of
from albilich.planning.prior_work import main_results, surveys
from albilich.planning.settings import settings_of
from albilich.reports.describe import clip
from albilich.reports.facts import acceptances, sources_under

MOST_PROOF = 300_000
"""Characters. A model could not write more again in one task."""

_STANDINGS = {
    "standard": "an established theorem, which the reviewers knew in this form",
    "checked": "compared with the text of the work",
    "granted": "ASSUMED at the user's word: cite it if it is published, and else state it as an assumption",
    "recalled": "from a model's memory and NOT CONFIRMED: what rests on it is conditional",
}
_CREDIT = {
    "uncredited": "A reviewer recognised this work in it",
    "unlisted": "It uses this classical theorem",
    "remembered": "Its writer remembered",
    "origin": "Its origin",
}


class Result(Struct, frozen=True):
    id: str
    """The claim's."""
    main: bool
    premises: tuple[str, ...]
    stated_by: str
    proved_by: str
    checked_by: tuple[str, ...]
    """One for each accepting review under the problem as it now reads."""
    assumes: tuple[str, ...] = ()
    """The statements that it uses on the user's word."""
    lean: str = ""
    signed_by: tuple[str, ...] = ()


class Program(Struct, frozen=True):
    job: o.Computation
    version: str
    output: str


class Wishes(Struct, frozen=True):
    """What the user has said about the paper."""

    authors: tuple[str, ...] = ()
    who: dict[str, str] = {}
    """From a pattern for the names of outside workers to what they are."""
    results: tuple[str, ...] = ()


class Dossier(Struct, frozen=True):
    wishes: Wishes
    problem: str
    results: tuple[Result, ...]
    programs: tuple[Program, ...]
    hints: tuple[str, ...]
    searched: tuple[str, ...]
    """Where prior work was sought."""
    works: dict[str, o.Reference]
    """Those that the search confirmed, by their keys."""
    facts: str
    """For the writer and the editor: the problem, the statements, and what is known of their history."""
    proofs: str
    shelf: tuple[str, ...] = ()
    """The entries of the user's bibliography that seem nearest."""
    taken: tuple[str, ...] = ()
    """The problem's macros whose names this machine's TeX has a use for."""
    doubts: tuple[str, ...] = ()
    """The results that the run holds unresolved evidence against."""

    def gate(self) -> Gate:
        return Gate(self.problem, self.taken)


def dossier_of(state: State, texts: Texts) -> Dossier:
    """In a paper's run."""
    commission = settings_of(state).paper
    assert commission
    return msgspec.json.decode(texts(commission.dossier), type=Dossier)


def hand(state: State, id: str, who: Mapping[str, str]) -> str:
    """Who made an object. The run cannot know whether an outside worker is a person or a model."""
    patch = state.origin[id]
    if name := person(state, id):
        return f"{name} (a person)"
    if patch.role not in ROLES:
        return "the author of an audited paper" if patch.role == AUTHOR else "the program's user"
    if model := patch.task and state.tasks[patch.task].model:
        return f"the language model {model}"
    told = (text for pattern, text in who.items() if fnmatchcase(patch.worker, pattern))
    return next(told, f"the outside worker {patch.worker} (person or model not recorded)")


def chosen(state: State, wanted: Sequence[str]) -> list[str]:
    """The literals that the paper is about."""
    proved = status_of(state).proof
    literals = {o.claim_of(literal): literal for literal in proved}
    if settings_of(state).reviews_only:
        raise AlbilichError("This run is an audit. A paper is written from a run of `solve`.")
    if missing := [id for id in wanted if o.claim_of(id) not in literals]:
        raise AlbilichError(
            f"{missing[0]} is not a verified claim of this run. `albilich status` lists them."
        )
    solved = [x.route.conclusion for x in verdicts_of(state).values() if x.route]
    if not (main := wanted or [*solved, *main_results(state)]):
        raise AlbilichError("This run has no verified result yet, so there is no paper to write.")
    return [*dict.fromkeys(literals[o.claim_of(id)] for id in main)]


def _listed(title: str, entries: Iterable[str]) -> Iterator[str]:
    if found := list(entries):
        yield from (f"# {title}", *found)


def _keys(works: Iterable[o.Reference]) -> dict[str, str]:
    """By entry. The user's keys stay, and one that was made may be another work's too."""
    keys: dict[str, str] = {}
    for work in sorted(works, key=lambda work: work.standing != "bib"):
        taken = {key.lower() for key in keys.values()}
        keys.setdefault(work.bibtex, f"{work.key}-{len(keys)}" if work.key.lower() in taken else work.key)
    return keys


class _Gathering:
    def __init__(self, state: State, texts: Texts, wishes: Wishes) -> None:
        self.state, self.texts, self.wishes = state, texts, wishes
        self.main = chosen(state, wishes.results)
        self.solutions = [
            x for x in verdicts_of(state).values() if x.route and x.route.conclusion in self.main
        ]
        first: dict[str, o.Inference] = {}
        solved = {x.route.conclusion for x in self.solutions if x.route}
        others = status_of(state).spine(*(x for x in self.main if x not in solved))
        for id in (*(id for x in self.solutions for id in x.spine), *others):
            step = state.the(o.Inference, id)
            first.setdefault(step.claim, step)
        self.steps = list(first.values())
        self.ids = [step.id for step in self.steps]
        self.surveys = [x for claim, x in surveys(state).items() if claim in first]
        self.keys = _keys(x.reference for survey in self.surveys for x in survey.found)

    def result(self, step: o.Inference) -> Result:
        state, who = self.state, self.wishes.who
        reviews = (x for x in acceptances(state, step.id) if state.is_current(x.id))
        granted = (id for id in state.sources[step.id] if state.standing[id] == "granted")
        certificate = status_of(state).certificate(step.claim)
        return Result(
            step.claim,
            step.conclusion in self.main,
            tuple(map(o.claim_of, state.premises[step.id])),
            hand(state, step.claim, who),
            hand(state, step.id, who),
            tuple(hand(state, review.id, who) for review in reviews),
            tuple(state.the(o.Source, id).statement for id in granted),
            certificate.version if certificate else "",
            tuple(signers(state, step.id)),
        )

    def programs(self) -> Iterator[Program]:
        state = self.state
        for id in dict.fromkeys(id for step in self.ids for id in state.computations[step]):
            version = state.on(id, o.Result)[0].version
            yield Program(state.the(o.Computation, id), version, evidence(state, id, self.texts))

    def doubts(self) -> Iterator[str]:
        """An accepted solution is held back while a rival or a refutation awaits its ruling."""
        verdicts = verdicts_of(self.state)
        routes = (self.state.the(o.Route, x.on) for x in self.state.integrations.values())
        held = {x.conclusion for x in routes if x.question in verdicts and verdicts[x.question].contrary}
        return (step.claim for step in self.steps if step.claim in held)

    def _outcome(self) -> Iterator[str]:
        state, solutions = self.state, {x.question: x for x in self.solutions}
        for question in verdicts_of(state):
            name = "the problem" if question == o.ROOT else question
            if not (
                (verdict := solutions.get(question)) and verdict.route and (found := verdict.integration)
            ):
                yield f"The results below do NOT settle {name}. For it they are partial results."
                continue
            yield f"[@{verdict.route.conclusion}] settles {name}.\n\n{fenced(verdict.route.text)}"
            yield f"The last reviewer read it so:\n\n{fenced(found.asked)}"
            if found.implication:
                yield f"The theorem is stronger, and implies the answer so:\n\n{fenced(found.implication)}"
        if solutions.keys() != verdicts_of(state).keys():
            yield from self._remains()

    def _remains(self) -> Iterator[str]:
        state = self.state
        for verdict in (x for x in state.all(o.Integration) if state.is_current(x.id)):
            if not verdict.settles and state.the(o.Route, verdict.on).conclusion in self.main:
                yield f"A reviewer on how far they go:\n\n{fenced(clip(verdict.reasoning, 1_500))}"
        yield from (
            f"[@{id}] is CONTRADICTED by evidence that awaits a ruling. Say so." for id in self.doubts()
        )
        for id in list(frontier_of(state).leaves)[:5]:
            yield f"Still open, and NOT proved:\n\n{fenced(clip(state.the(o.Claim, id).statement, 1_500))}"

    def _statement(self, step: o.Inference) -> str:
        main = " (MAIN RESULT)" * (step.conclusion in self.main)
        false = ": what is verified is that this statement is FALSE" * step.refutes
        uses = ", ".join(f"[@{x}]" for x in (*self.state.premises[step.id], *self.state.sources[step.id]))
        statement = fenced(self.state.the(o.Claim, step.claim).statement)
        return f"## {step.claim}{main}{false}\n\n{statement}" + (
            f"\n\nIts proof uses {uses}." if uses else ""
        )

    def _credit(self, definitions: Sequence[o.Definition]) -> Iterator[str]:
        state = self.state
        items = [*definitions, *(x for step in self.steps for x in (state.the(o.Claim, step.claim), step))]
        for item in items:
            name = f"the proof of [@{item.claim}]" if isinstance(item, o.Inference) else f"[@{item.id}]"
            yield from [f"On {name}. It follows or repeats:\n\n{fenced(item.credit)}"] * bool(item.credit)
        own = {*self.ids, *(step.claim for step in self.steps)}
        notes = (x for x in state.all(o.Note) if x.kind in _CREDIT)
        for note in {
            x.text: x for x in notes if x.on in own or x.kind in ("uncredited", "remembered")
        }.values():
            about = getattr(state.objects[note.on], "claim", note.on)
            yield f"On [@{about}]. {_CREDIT[note.kind]}:\n\n{fenced(clip(note.text, 1_500))}"

    def _prior_work(self) -> Iterator[str]:
        if not any(survey.searched for survey in self.surveys):
            yield "NOTHING WAS SEARCHED. Nobody knows whether these results are new."
        for survey in self.surveys:
            places = ", ".join(dict.fromkeys(where for where, _ in survey.searched)) or "nothing"
            yield f"## On [@{survey.on}] (searched: {places})\n\n{fenced(survey.text)}"
            for found in survey.found:
                work = found.reference
                key = f"cite it as {self.keys[work.bibtex]}" if work.confirmed else work.standing.upper()
                text = f"{work.entry or work.citation}\n{found.text}"
                yield f"A work ({found.relation}; {key}):\n\n{fenced(text)}"

    def facts(self) -> Iterator[str]:
        state = self.state
        read = (
            id for x in self.solutions if x.route for id in whole_proof(state, x.route, x.spine).definitions
        )
        ids = dict.fromkeys([*read, *definitions_for(state, self.ids)])
        definitions = [state.the(o.Definition, id) for id in ids]
        yield f"# The problem that was posed\n\n{fenced(state.the(o.Root, o.ROOT).text)}"
        further = (
            f"## {x}\n\n{fenced(state.the(o.Root, x).text)}" for x in verdicts_of(state) if x != o.ROOT
        )
        yield from _listed("Further questions", further)
        yield from _listed("The outcome", self._outcome())
        yield from _listed("Definitions", (f"## {x.id}\n\n{fenced(x.text)}" for x in definitions))
        yield from _listed("The verified claims", map(self._statement, self.steps))
        sources = (state.the(o.Source, id) for id in sources_under(state, self.ids))
        cited = (f"## {x.id} ({_STANDINGS[state.standing[x.id]]})\n\n{fenced(x.text)}" for x in sources)
        yield from _listed("Results that the proofs take from elsewhere", cited)
        yield from _listed("Credit that is due", self._credit(definitions))
        yield from _listed("Prior work", self._prior_work())

    def proofs(self) -> Iterator[str]:
        yield "# The verified proofs"
        for step in self.steps:
            yield f"## {'Refutation' if step.refutes else 'Proof'} of {step.claim}\n\n{fenced(step.argument)}"
            for note in self.state.notes(step.id, "remark"):
                yield f"A reviewer's remark on it:\n\n{fenced(note.text)}"
        for job, version, output in map(msgspec.structs.astuple, self.programs()):
            yield from (f"## Computation {job.id} ({version})", *script_text(job))
            yield f"It printed:\n\n{fenced(output[:4_000])}"


def gather(state: State, texts: Texts, wishes: Wishes) -> Dossier:
    found = _Gathering(state, texts, wishes)
    if len(proofs := "\n\n".join(found.proofs())) > MOST_PROOF:
        raise AlbilichError(
            f"The proofs have {len(proofs):,} characters, and one paper takes {MOST_PROOF:,}. "
            "Choose a part of them with --result CLAIM."
        )
    works = (x.reference for survey in found.surveys for x in survey.found)
    return Dossier(
        wishes,
        state.the(o.Root, o.ROOT).text,
        tuple(map(found.result, found.steps)),
        tuple(found.programs()),
        tuple(x.text for x in state.all(o.Steering) if x.action == "hint"),
        tuple(dict.fromkeys(where for survey in found.surveys for where, _ in survey.searched)),
        {found.keys[work.bibtex]: work for work in works if work.confirmed},
        "\n\n".join(found.facts()),
        proofs,
        doubts=tuple(found.doubts()),
    )
