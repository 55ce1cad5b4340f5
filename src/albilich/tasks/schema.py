"""JSON in and out of typed records: the schema that a model reads, and the check of what it sends."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, cast

import msgspec
from msgspec import Meta
from msgspec import inspect as types

from albilich.errors import Rejected
from albilich.kernel.objects import MAX_TEXT
from albilich.tasks.escapes import lost_escape

T = TypeVar("T")
MOST = 250
Many = Annotated[tuple[T, ...], Meta(max_length=MOST)]
Text = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
Blank = Annotated[str, Meta(max_length=MAX_TEXT)]
Data = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    # A docstring here would go into every schema. The class variables say how Markdown writes a piece.
    body: ClassVar[str] = "text"
    """The field that is the text under its heading."""
    headings: ClassVar[Mapping[str, str]] = {}
    """The words that open its heading, each with the field that the rest of the heading gives."""
    implied: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """The fields that such a word sets, in lower case."""
    bare: ClassVar[bool] = False
    """For a reply: whether prose with no heading is a whole one."""
    objects: ClassVar[bool] = False
    """Whether it is an objection, which is read as one wherever its heading or its `kind` stands."""
    follows: ClassVar[str] = ""
    """For an argument, which may have headings of its own: the pieces whose latest it is about by default."""


class Field(NamedTuple):
    annotation: Any
    required: bool
    default: Any
    description: str
    many: bool
    item: types.Type
    """Its type, or that of its items, leaving None aside."""

    @property
    def record(self) -> type[Record] | None:
        return cast(type[Record], self.item.cls) if isinstance(self.item, types.StructType) else None

    @property
    def allowed(self) -> tuple[Any, ...]:
        return self.item.values if isinstance(self.item, types.LiteralType) else ()

    @property
    def is_prose(self) -> bool:
        return isinstance(self.item, types.StrType) and self.item.max_length == MAX_TEXT


@cache
def fields_of(kind: type) -> dict[str, Field]:
    found = {}
    for field in msgspec.structs.fields(kind):
        item, description, many = types.type_info(field.type), "", False
        while isinstance(item, types.Metadata | types.UnionType | types.CollectionType):
            if isinstance(item, types.Metadata):
                description = description or (item.extra_json_schema or {}).get("description", "")
                item = item.type
            elif isinstance(item, types.UnionType):
                item = item.types[0]
            else:
                item, many = item.item_type, True
        found[field.name] = Field(field.type, field.required, field.default, description, many, item)
    return found


@cache
def schema_of(kind: type) -> dict[str, Any]:
    """Self-contained and short: not every provider follows `$ref`, and every task pays for each character."""
    full = msgspec.json.schema(kind)

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inline(full["$defs"][node["$ref"].rpartition("/")[2]])
        if "enum" in node:
            node = {"type": "string", **node}
        dropped = ("title", "maxItems", "maxLength", "minLength")
        # A field may have one of those names too.
        kept = {k: v for k, v in node.items() if k not in dropped or isinstance(v, dict)}
        return {k: inline(v) for k, v in kept.items() if v not in (None, [], (), "")}

    result: dict[str, Any] = inline(full)
    return result


def headings_of(name: str, kind: type[Record]) -> Mapping[str, str]:
    """For the pieces in the field `name`. By default, its singular and their first field."""
    first = next((field for field in fields_of(kind) if field != kind.body), "")
    return kind.headings or {re.sub("(?<=ch)es$|s$", "", name).replace("_", " ").capitalize(): first}


def titles(name: str, kind: type[Record], pieces: list[Any]) -> Iterator[str]:
    """What each piece is called in a refusal, and so in a mend: `claim even`, `proof of even`, `note 2`."""
    seen, headings = Counter[str](), headings_of(name, kind)
    for piece in pieces:
        fields = piece if isinstance(piece, dict) else {}
        named = (
            f"{word} {fields[x]}" for word, x in headings.items() if x not in ("on", "kind") and fields.get(x)
        )
        title = next(named, "")[:100]
        seen[stem := title or next(iter(headings)).split()[0]] += 1
        yield stem[0].lower() + stem[1:] + ("" if title and seen[stem] == 1 else f" {seen[stem]}")


def coerced(kind: type, data: Any) -> Any:
    """Some servers and MCP clients send every array, object and number as a string."""
    if not isinstance(data := _decoded(data), dict):
        return data
    fields = fields_of(kind)
    return {name: _coerced(fields[name], value) if name in fields else value for name, value in data.items()}


def _each_once(pairs: list[tuple[str, Any]]) -> Data:
    if twice := [name for name, times in Counter(name for name, _ in pairs).items() if times > 1]:
        raise Rejected([f"an object has the field `{twice[0][:40]}` twice"])
    return dict(pairs)


def json_value(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_each_once)
    except (ValueError, RecursionError) as error:
        raise Rejected(
            [rf"it is not valid JSON: {error}. In a string, double each backslash: \\alpha"]
        ) from None


def _decoded(value: Any) -> Any:
    with suppress(Rejected):
        return json_value(value) if isinstance(value, str) else value
    return value


def _coerced(field: Field, value: Any) -> Any:
    def item(value: Any) -> Any:
        if field.record:
            return coerced(field.record, value)
        return value if isinstance(field.item, types.StrType) or field.allowed else _decoded(value)

    if field.many and isinstance(value, str) and isinstance(decoded := _decoded(value), list):
        value = decoded
    if field.many and field.record and isinstance(value, dict):
        value = [value]
    return [*map(item, value)] if field.many and isinstance(value, list | tuple) else item(value)


class Check:
    """Finds every fault, and puts a stand-in for each faulty field, so that later checks can still be made.

    With `other`, the stand-ins are others: what those checks say both times is not of the stand-ins' making.
    """

    def __init__(self, verbatim: tuple[str, ...] = (), *, other: bool = False) -> None:
        """Only the fields named in `verbatim` may hold control characters."""
        self.verbatim, self.other = verbatim, other
        self.reasons: list[str] = []

    def record(self, kind: type[T], data: Any, title: str = "it") -> T:
        fields, values = fields_of(cast(type, kind)), {}
        if not isinstance(data, dict):
            self._misfit(title, f"it must be an object, with the fields {', '.join(fields)}")
        for name in [name for name in data if name not in fields][:MOST] if isinstance(data, dict) else ():
            self._misfit(title, f"unknown field `{name!s:.40}`. The fields are {', '.join(fields)}")
        for name, field in fields.items():
            allowed = f". It is one of {', '.join(field.allowed)}" if field.allowed else ""
            if isinstance(data, dict) and name in data:
                try:
                    values[name] = self._value(name, field, data[name], title)
                except (msgspec.ValidationError, UnicodeError) as error:
                    self._misfit(title, f"`{name}`: {error!s:.200}{allowed}")
            elif isinstance(data, dict) and field.required:
                self._misfit(title, f"missing required field `{name}`{allowed}")
            if field.required and name not in values:
                values[name] = self._stand_in(field)
        return kind(**values)

    def _misfit(self, title: str, why: str) -> None:
        self.reasons.append(f"{title} does not fit the schema: {why}")

    def _value(self, name: str, field: Field, value: Any, title: str) -> Any:
        if field.record and field.many and isinstance(value, list) and len(value) <= MOST:
            named = zip(value, titles(name, field.record, value), strict=True)
            return tuple(self.record(field.record, piece, title) for piece, title in named)
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and (fault := text_fault(text, verbatim=name in self.verbatim)):
                self.reasons.append(f"{title}: `{name}` {fault}")
        return msgspec.convert(value, field.annotation)

    def _stand_in(self, field: Field) -> Any:
        if field.many:
            return ()
        return (field.allowed or (("x", "y") if isinstance(field.item, types.StrType) else (1, 2)))[
            -self.other
        ]


def text_fault(text: str, *, verbatim: bool = False, typed: bool = False) -> str | None:
    """A text that was `typed`, and was never JSON, breaks its lines where it likes."""
    if _SURROGATE.search(text):
        return "holds half of a surrogate pair, which is not a character"
    if verbatim or not (found := lost_escape(text, typed)):
        return None
    near = text[max(0, found.start() - 20) : found.end() + 10]
    real = ". If this line break is meant, put a space after it" if found[0][0] == "\n" else ""
    return (
        f"has a control character in {near!r}. The usual cause is an unescaped backslash: "
        rf"in JSON, write \\frac and \\neq, not \frac and \neq{real}"
    )


def parse(kind: type[T], data: Any, *, verbatim: tuple[str, ...] = ()) -> T:
    """Raises Rejected, with every reason."""
    check = Check(verbatim)
    record = check.record(kind, coerced(kind, data))
    if check.reasons:
        raise Rejected(check.reasons)
    return record


def typed_text(text: str) -> str:
    """A person's text. Raises Rejected."""
    too_long = f"has over {MAX_TEXT:,} characters" if len(text) > MAX_TEXT else None
    if fault := too_long or text_fault(text, typed=True):
        raise Rejected([f"the text {fault}"])
    return text
