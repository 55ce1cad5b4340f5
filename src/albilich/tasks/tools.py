"""The tools, each defined once: a record of its arguments, whose docstring is its description."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta

from albilich.errors import Rejected
from albilich.kernel.objects import MAX_TEXT
from albilich.tasks.schema import Blank, Many, Record, Text, schema_of
from albilich.tasks.task import ToolSpec

PAGE = 12_000
Page = Annotated[int, Meta(ge=1)]
Query = Annotated[str, Meta(min_length=1, max_length=1000)]
Wait = Annotated[float, Meta(ge=0, description="Seconds to wait for the job to end, up to 600.")]


class Lookup(Record, frozen=True):
    """Read objects of this run in full, by their ids: a claim with its status, proof and objections, the text
    of an inference, a computation's code and output, and so on. The id `notebook` gives the notebook."""

    id: str = ""
    ids: Annotated[
        Many[str], Meta(description="Several at once, which costs less than a call for each.")
    ] = ()
    page: Page = 1


class SearchState(Record, frozen=True):
    """Search this run's claims, arguments, sources, objections and notes by their words."""

    query: Query


class CasStart(Record, frozen=True):
    """Start a program in a fresh sandbox, with no network and no earlier state. What it prints comes back:
    print each conclusion on a line that starts with RESULT. What it writes under out/ is kept, even if it is
    stopped, for later jobs to name in `inputs`."""

    backend: str
    question: Annotated[Text, Meta(description="What it is meant to find out.")]
    scope: Annotated[Text, Meta(description="The finite range that it covers.")]
    code: Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
    cases: Annotated[
        tuple[str, ...],
        Meta(
            max_length=2_000,
            description="Run the code once for each, with it in place of @CASE@, as one job.",
        ),
    ] = ()
    until: Annotated[
        str,
        Meta(
            max_length=200,
            description="Stop at the first case in the list that prints a line starting with this.",
        ),
    ] = ""
    stop_on_error: Annotated[bool, Meta(description="Stop at the first case in the list that fails.")] = False
    inputs: Annotated[
        Many[str], Meta(description='Jobs that have ended. With ["cas-1"], its out/x is the file cas-1/x.')
    ] = ()
    hours: Annotated[
        float, Meta(ge=0, description="Makes it a long job, with this much time for all its cases together.")
    ] = 0
    wait: Wait = 0


class CasPoll(Record, frozen=True):
    """Get a job's state, and its output so far. One long wait costs less than many polls."""

    id: str
    wait: Wait = 0
    page: Page = 1


class CasCancel(Record, frozen=True):
    """Stop a job. Its output, finished cases and files are kept."""

    id: str


class SearchLibrary(Record, frozen=True):
    """Search the documents held here, the user's and fetched ones, for theorems and passages: by a name, or
    by a statement in plain words. A hit gives its place, for citing, and the `part` to read."""

    query: Query
    document: Annotated[str | None, Meta(description="Search only this one.")] = None


class ReadDocument(Record, frozen=True):
    """Read one part of a document held here. The parts of a PDF are its pages."""

    document: str
    part: Page | None = None
    page: Annotated[Page, Meta(description="The same as `part`.")] = 1


class SearchTheorems(Record, frozen=True):
    """Search outside services for theorems, by a statement in plain words. A hit is only a lead."""

    query: Query


class SearchPapers(Record, frozen=True):
    """Search arXiv and zbMATH Open for papers, by a few words of title, subject or author."""

    query: Query
    page: Page = 1


class FetchSource(Record, frozen=True):
    """Fetch a paper from arXiv into the library, to search, read and quote it there."""

    arxiv_id: Query


class ConfirmCitation(Record, frozen=True):
    """Ask Crossref and arXiv whether a work exists or was retracted, and for its bibliography entry."""

    citation: Annotated[Query, Meta(description="A DOI, an arXiv id, or the authors, title and year.")]


class SearchOeis(Record, frozen=True):
    """Find the sequences of the OEIS that have these consecutive terms."""

    terms: Annotated[Query, Meta(description="Integers, parted by commas. About eight are best.")]


class ReadOeis(Record, frozen=True):
    """Read an entry of the OEIS, by its A-number: its offset, formulas and comments. It takes up to 10 s."""

    id: Query


class LeanText(Record, frozen=True):
    """Check a Lean statement, a proof of it, or both, as the harness will. Gives Lean's messages."""

    statement: Blank | None = None
    uses: Annotated[Many[str], Meta(description="Reviewed statements whose definitions it needs.")] = ()
    proof: Blank | None = None
    premises: Annotated[
        Many[str], Meta(description="Reviewed statements that the proof assumes, in order.")
    ] = ()


KITS: dict[str, dict[str, type[Record]]] = {
    "state": {"lookup": Lookup, "search_state": SearchState},
    "cas": {"cas_start": CasStart, "cas_poll": CasPoll, "cas_cancel": CasCancel},
    "library": {"search_library": SearchLibrary, "read_document": ReadDocument},
    "oeis": {"search_oeis": SearchOeis, "read_oeis": ReadOeis},
    "lean": {"lean_check": LeanText},
    "outside": {
        "search_theorems": SearchTheorems,
        "search_papers": SearchPapers,
        "fetch_source": FetchSource,
        "confirm_citation": ConfirmCitation,
    },
}
TOOLS = {name: arguments for kit in KITS.values() for name, arguments in kit.items()}


def spec_of(name: str, arguments: type[Record]) -> ToolSpec:
    schema = {key: value for key, value in schema_of(arguments).items() if key != "description"}
    return ToolSpec(name, " ".join((arguments.__doc__ or "").split()), schema)


def paged(key: str, text: str, page: int, size: int = PAGE) -> dict[str, Any]:
    pages = max(1, -(-len(text) // size))
    if page > pages:
        raise Rejected([f"there is no page {page}: the last is {pages}"])
    return {key: text[(page - 1) * size : page * size]} | (
        {"page": page, "pages": pages} if pages > 1 else {}
    )


def cas_start_spec(habits: Mapping[str, str], caps: str, *, long: bool) -> ToolSpec:
    """`habits` has a line on each computer algebra system that is installed, and on no other."""
    plain = spec_of("cas_start", CasStart)
    properties = plain.schema["properties"] | {"backend": {"type": "string", "enum": list(habits)}}
    if not long:
        del properties["hours"]
    lines = "".join(f"\n- {backend}: {line}" for backend, line in habits.items())
    description = f"{plain.description} {caps}{lines}"
    return ToolSpec(plain.name, description, plain.schema | {"properties": properties})
