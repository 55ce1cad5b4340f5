"""Which of the pieces that share words with a query answer it best."""

from collections.abc import Sequence

from albilich.folding import plain_words
from albilich.literature import embedding
from albilich.literature.documents import Piece
from albilich.literature.index import Match

MATCHES = 400
"""Taken from the index. Two versions of a paper give pairs."""
_STATEMENTS, _PASSAGES = 96, 12
"""That the model reads, at a few milliseconds each."""
_WORTH = {"result": 1.0, "definition": 0.75, "other": 0.75, "entry": 0.75, "passage": 0.6}
_BY_WORDS, _BY_KIND = 0.05, 0.3
"""What these add to the model's nearness, which is below 1.5."""
SNIPPET = 500


def _is_named(piece: Piece, query: str) -> bool:
    """Whether the query is its title, or has its number or its label."""
    number, _, title = (" ".join(plain_words(part)) for part in piece.name.partition("("))
    asked = " ".join(plain_words(query))
    labelled = piece.label == query.strip() or (not piece.label.isalpha() and piece.label in query.split())
    return labelled or asked == title != "" or (" " in number and f" {number} " in f" {asked} ")


def _wording(piece: Piece) -> str:
    """A label is often the only name that the author gave a result."""
    return f"{piece.title or ' '.join(plain_words(piece.label))}. {piece.spoken}"


def best(query: str, spoken: str, relations: Sequence[str], matches: Sequence[Match]) -> list[Match]:
    """Each text once. What the query names, or gives the formula of, comes first."""

    def is_meant(match: Match) -> bool:
        return _is_named(match.piece, query) or any(x in match.piece.relations for x in relations)

    ordered = sorted(matches, key=lambda x: (not is_meant(x), -x.score * _WORTH[x.piece.kind]))
    distinct: dict[str, Match] = {}
    for match in ordered:
        distinct.setdefault(" ".join(match.piece.text.split()), match)
    if not (distinct and (model := embedding.model())):
        return [*distinct.values()]
    read = [x for x in distinct.values() if x.piece.kind != "passage"][:_STATEMENTS]
    read += [x for x in distinct.values() if x.piece.kind == "passage"][:_PASSAGES]
    nearness = model.nearness(spoken, [_wording(x.piece) for x in read])
    top = max(x.score for x in read)
    scores = [
        (is_meant(x), near + _BY_WORDS * x.score / top + _BY_KIND * _WORTH[x.piece.kind])
        for x, near in zip(read, nearness, strict=True)
    ]
    return [read[at] for at in sorted(range(len(read)), key=scores.__getitem__, reverse=True)]


def snippet(piece: Piece) -> str:
    """From the piece's own line on, and in the author's symbols, since it may get quoted."""
    text = " ".join(piece.text.split())
    return text[:SNIPPET] + "…" * (len(text) > SNIPPET)
