"""The mathematics that a reply can add, and the objects that it becomes."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Literal

from msgspec import Meta
from msgspec.structs import asdict, replace

from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.authority import ROLES
from albilich.kernel.objections import named
from albilich.kernel.objects import DebtKind, Stance
from albilich.literature import quotation
from albilich.literature.works import unquotable
from albilich.planning.notebook import is_entry
from albilich.roles.role import Filing
from albilich.tasks.schema import Blank, Many, Record, Text

About = Annotated[str | None, Meta(description="An id. By default, what your task is about.")]
Credit = Annotated[Blank, Meta(description="The published work that this follows or repeats.")]


class NewDefinition(Record, frozen=True, kw_only=True):
    id: str
    term: Annotated[
        str, Meta(max_length=500, description="The term or symbol defined. Part several by ;")
    ] = ""
    text: str
    reading: Annotated[bool, Meta(description="True if the problem uses it and never defines it.")] = False
    credit: Credit = ""


class NewClaim(Record, frozen=True):
    body = "statement"
    headings = dict.fromkeys(("Claim", "Lemma", "Theorem", "Proposition", "Corollary", "Conjecture"), "id")
    implied: ClassVar = {"conjecture": {"parked": True}}

    id: str
    statement: str
    supersedes: Annotated[str | None, Meta(description="The unverified claim that this corrects.")] = None
    credit: Credit = ""
    parked: Annotated[bool, Meta(description="Keep it, with no task until it is needed.")] = False


class NewInference(Record, frozen=True, kw_only=True):
    """Give exactly one of `proves` and `refutes`: the id of a claim."""

    body, follows = "argument", "claims"
    headings: ClassVar = {"Proof of": "proves", "Refutation of": "refutes", "Counterexample to": "refutes"}

    proves: str | None = None
    refutes: str | None = None
    argument: str
    credit: Credit = ""


class NewRoute(Record, frozen=True):
    body = "plan"

    id: str
    conclusion: Annotated[str, Meta(description="The id of the concluding claim.")]
    stance: Stance
    answer: Annotated[str | None, Meta(description="The result, in a line or two.")] = None
    plan: Blank = ""


class NewSource(Record, frozen=True):
    body = "statement"

    id: str
    statement: Annotated[str, Meta(description="The published result, with all its hypotheses.")]
    location: Annotated[Text, Meta(description="Authors, title, and the number of the theorem.")]
    hypotheses: Annotated[Blank, Meta(description="The work's standing hypotheses.")] = ""
    notation: Annotated[Blank, Meta(description="How its notation translates to ours.")] = ""
    implication: Annotated[Blank, Meta(description="What we need from it.")] = ""


class NewQuotation(Record, frozen=True):
    body = "quote"
    headings: ClassVar = {"Quotation for": "source"}

    source: Annotated[str, Meta(description="The id of a source, on file or in this reply.")]
    document: Annotated[str, Meta(description="The id of a document in the library.")]
    quote: Text


class NewNote(Record, frozen=True):
    headings = dict.fromkeys(("Note", "Dead end", "Observation", "Obstacle", "Technique", "Evidence"), "on")

    text: Text
    kind: Literal["obstacle", "technique", "dead_end", "evidence", "observation"] = "observation"
    on: About = None
    replaces: Annotated[Many[str], Meta(description="The ids of notes that this one outdates.")] = ()


class BestResult(Record, frozen=True):
    body = "left"
    headings: ClassVar = {"Best result": "id"}

    id: Annotated[str, Meta(description="The id of a claim, on file or in this reply.")]
    left: Annotated[Text, Meta(description="What it leaves of the problem.")]


class Challenge(Record, frozen=True):
    body, objects = "problem", True

    on: Annotated[str, Meta(description="An inference, claim, source, definition, computation or route.")]
    problem: Text
    kind: DebtKind = "error"


def stated(
    *items: NewDefinition | NewClaim | NewRoute | NewSource, question: str = o.ROOT
) -> Iterator[o.Operation]:
    kinds = {NewDefinition: o.Definition, NewClaim: o.Claim, NewRoute: o.Route, NewSource: o.Source}
    made = (kinds[type(item)](**asdict(item)) for item in items)
    return (replace(item, question=question) if isinstance(item, o.Route) else item for item in made)


def noted(filing: Filing, notes: Iterable[NewNote]) -> Iterator[o.Note]:
    state = filing.state
    for new in notes:
        for id in new.replaces:
            if not ((old := state.get(o.Note, id)) and is_entry(state, old)):
                filing.reasons.append(f"replaces: {id[:90]} is not an entry of the notebook")
            elif state.origin[id].role not in ROLES:
                filing.reasons.append(f"replaces: {id} is the user's, and stays")
        yield o.Note(filing.id(o.Note), new.on or filing.subject, new.kind, new.text, replaces=new.replaces)


def nominated(filing: Filing, results: Iterable[BestResult], new: Iterable[NewClaim]) -> Iterator[o.Note]:
    ids = {claim.id for claim in new}
    for result in results:
        if result.id in ids or filing.state.get(o.Claim, result.id):
            yield from filing.notes("best", result.left, on=result.id)
        else:
            filing.reasons.append(f"the best result {result.id[:90]!r} is not the id of a claim")


def challenged(filing: Filing, challenges: Iterable[Challenge]) -> Iterator[o.Debt]:
    for challenge in challenges:
        for target in named(filing.state, challenge.on):
            yield o.Debt(filing.id(o.Debt), target, challenge.kind, challenge.problem)


def quoted(filing: Filing, requests: Iterable[NewQuotation]) -> Iterator[o.Quotation]:
    for request in requests:
        try:
            yield _quotation(filing, request)
        except AlbilichError as error:
            filing.reasons.append(f"the quotation for {request.source}: {error}")


def _quotation(filing: Filing, request: NewQuotation) -> o.Quotation:
    """The evidence for a source: the document's own words, and never the model's."""
    document = filing.workshop.library.get(request.document)
    if why := unquotable(document):
        raise AlbilichError(f"{document.id} supports no source: {why}")
    passage = quotation.find(document.text, request.quote)
    if passage is None:
        raise AlbilichError(f"it is not in {document.id}. {quotation.hint(document.text, request.quote)}")
    where = filing.workshop.library.place(document.id, passage.start)
    place = (document.id, document.digest, f"{document.title} ({document.origin}){where and ', '}{where}")
    texts = (passage.before, passage.text, passage.after)
    pages = tuple((document.digest, number) for number in quotation.printed_on(document.text, passage))
    return o.Quotation(filing.id(o.Quotation), request.source, *place, *texts, pages)
