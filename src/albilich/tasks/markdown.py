"""A reply as a Markdown document: a heading for each piece, `field: value` lines, and plain text."""

import re
from collections.abc import Container
from typing import Any

from msgspec import inspect as types

from albilich.errors import Rejected
from albilich.tasks.schema import Data, Field, Record, fields_of
from albilich.tasks.sections import AROUND_KIND, Section, body_of, field_at, opened_by, sections_of

MAX_DOCUMENT = 2_000_000

_NONE_FOUND = re.compile(
    r"\W*(none|nothing|n/a|no (\w+ )?(finding|error|fault|objection)s?)?\W*", re.IGNORECASE
)
_WRAPPED = re.compile(r'`([^`]*)`|\[@([^\[\]]*)\]|"([^"]*)"|“([^“”]*)”')
_FENCED = re.compile(r"(`{3,}+|~{3,}+)[^\n`]*\n(.*)\n\1", re.DOTALL)
_BULLET = re.compile(r"^(?:[-*+]|\d+\.) +", re.MULTILINE)
_ABOUT = re.compile(r"(?:of|on|for|to) +(?:the +)?", re.IGNORECASE)
_NOTHING = ("none", "n/a", "-", "[]", "")
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


def _take_fields(lines: list[str], names: Container[str], *, leading: bool) -> list[tuple[str, str]]:
    """Removes the `field: value` lines at the end, or at the start, where an indented line carries one on."""
    found: list[tuple[str, str]] = []
    rest = lines[::-1] if leading else lines[:]
    while rest:
        if pair := field_at(rest[-1], names):
            found.append(pair)
        elif leading and found and rest[-1].startswith("  ") and lines[-len(rest) - 1].strip():
            found[-1] = found[-1][0], f"{found[-1][1]} {rest[-1].strip()}"
        elif rest[-1].strip() not in ("", "---"):
            break
        rest.pop()
    lines[:] = rest[::-1] if leading else rest
    return found


def _unwrapped(text: str) -> str:
    found = _WRAPPED.fullmatch(text := text.strip())
    return _unwrapped("".join(found.groups(""))) if found else text


def _text(lines: list[str]) -> str:
    text = "\n".join(lines).strip()
    fenced = _FENCED.fullmatch(text)
    return fenced[2] if fenced and fenced[1] not in fenced[2] else text


def _items(text: str) -> list[str]:
    return [item.strip() for item in _BULLET.split(text)[1:]] if _BULLET.match(text) else [text]


def value_of(each: Field, text: str) -> Any:
    """What a field holds that is written so."""
    word = text.lower().strip("*_`. ").replace(" ", "_")
    if each.many and word in _NOTHING:
        return []
    if each.many and each.is_prose:
        return _items(text)
    if each.many:
        items = re.split(r"[,\n]", _BULLET.sub("", text.removesuffix(".")))
        return [_unwrapped(item) for item in items if item.strip()]
    if isinstance(each.item, types.BoolType):
        return _TRUTH.get(word, text)
    return word if word in each.allowed else _unwrapped(text)


def _id(word: str, tail: str) -> str:
    """`Lemma even (Parity)` is `even`, `Lemma 2` is `lemma-2`, and `Lemma (Ruzsa covering)` is named so."""
    name = re.split(r" +[(—–-]|: ", tail)[0]  # noqa: RUF001
    name = re.sub(r"[^\w.:-]+", "-", _unwrapped(name)).strip("-.")
    return name if name[:1].isalpha() else f"{word}-{name}".strip("-").replace(" ", "-")


class _Reader:
    def __init__(self, reply: type) -> None:
        self.reply, self.fields = reply, fields_of(reply)
        self.data: Data = {}
        self.reasons: list[str] = []

    def put(self, name: str, text: str) -> None:
        """One of the reply's own fields."""
        each, old = self.fields[name], self.data.get(name)
        if not text or (not each.required and not each.many and text.lower().strip(".") in _NOTHING):
            return
        value = text if each.is_prose and not each.many else value_of(each, text)
        if each.allowed and old not in (None, value):
            self.reasons.append(f"`{name}` is given twice: as {old!s:.40}, and as {value!s:.40}")
            value = f"{old} and {value}"  # which stays refused until it is sent again
        joined = (
            old + ("\n\n" + value if isinstance(value, str) else value) if old and not each.allowed else value
        )
        self.data[name] = joined

    def read(self, section: Section) -> None:
        name, word, record, _ = section.opening
        plain = {name: each for name, each in self.fields.items() if not each.record}
        # The last line of a proof may well begin "Summary:".
        names = [name for name, each in plain.items() if each.many or not (word and each.is_prose)]
        own = _take_fields(section.lines, names, leading=False)[::-1]
        if name == body_of(self.reply) and not section.level:
            own[:0] = _take_fields(section.lines, names, leading=True)
        if name == "more":
            self.data["more"] = True
        if record and word:
            self.data.setdefault(name, []).append(self._piece(section, record))
        elif name == "mend":
            self.data.setdefault(name, []).append(self._mend(section))
        elif name == "drop":
            self.data.setdefault(name, []).extend(map(_unwrapped, section.tail.split(",")))
            self.put(body_of(self.reply), _text(section.lines))
        elif record:
            self._unheaded(name, record, _text([section.tail, *section.lines]))
        elif name in plain:
            self.put(name, _text([section.tail, *section.lines]))
        for name, text in own:
            self.put(name, text)

    def _unheaded(self, name: str, record: type[Record], text: str) -> None:
        """Under a heading such as `Findings`, each item is a piece, unless it says that there is none."""
        for item in _items(text) if text else ():
            if not _NONE_FOUND.fullmatch(item):
                self.data.setdefault(name, []).append({record.body: item})

    def _piece(self, section: Section, record: type[Record]) -> Data:
        fields = fields_of(record)
        names = fields.keys() - {record.body}
        pairs = _take_fields(section.lines, fields, leading=True)
        pairs += _take_fields(section.lines, names, leading=False)
        piece, given = self._heading(section, record), Data()
        for name, text in pairs:
            if name == record.body:
                section.lines.insert(0, text)
            elif text and not (fields[name].default == "" and text.lower().strip(".") in _NOTHING):
                value = value_of(fields[name], text)
                if given.setdefault(name, value) != value:
                    self.reasons.append(
                        f"`{name}` is given twice under `## {section.opening.word} {section.tail}`"
                    )
                piece[name] = given[name]
        text = _text(section.lines)
        if record.body in fields and text:
            piece[record.body] = text
        else:
            self.put(body_of(self.reply), text)
        return piece

    def _heading(self, section: Section, record: type[Record]) -> Data:
        """The fields that a piece's heading gives. Any other words of it are the start of its text."""
        (_, word, _, names), tail, fields = section.opening, section.tail, fields_of(record)
        kinds = fields["kind"].allowed if "kind" in fields else ()
        said = (word.replace(" ", "_"), tail.strip(AROUND_KIND).lower())
        piece: Data = next(({"kind": kind} for kind in kinds if kind in said), {})
        piece |= record.implied.get(word, {})
        about = _ABOUT.match(tail)
        target = tail[about.end() :] if about else tail
        if names == "id":
            return piece | {names: _id(word, tail)}
        if record.follows and (not tail or tail[0] == "(" or tail.startswith("by ")):
            latest = self.data.get(record.follows, [{}])[-1]
            return {names: latest["id"]} if "id" in latest else {}
        if record.follows:
            named = opened_by(self.reply, target, 0)
            return {names: _id(named.opening.word, named.tail) if named else _id("", target)}
        is_id = names == "on" and " " not in target and (about or fields[names].required)
        if target and (is_id or names not in ("", "on", "kind")):
            return piece | {names: value_of(fields[names], target)}
        if said[1] and said[1] not in kinds:
            section.lines.insert(0, tail + "\n")
        return piece

    def _mend(self, section: Section) -> Data:
        records = [each.record for each in self.fields.values() if each.record]
        names = {"old", "new"}.union(*map(fields_of, records))
        values: dict[str, list[str]] = {}
        lines: list[str] = []
        for line in section.lines:
            if pair := field_at(line, names):
                lines = values[pair[0]] = [pair[1]]
            else:
                lines.append(line)
        return {"piece": _unwrapped(section.tail)} | {name: _text(lines) for name, lines in values.items()}


def read(reply: type, text: str) -> tuple[Data, list[str]]:
    """As its JSON would be, and what in it could not be placed. Raises Rejected if it is no reply at all."""
    if len(text) > MAX_DOCUMENT:
        raise Rejected([f"it is over the limit of {MAX_DOCUMENT:,} characters for Markdown"])
    reader, sections = _Reader(reply), sections_of(reply, text)
    for section in sections:
        reader.read(section)
    body = body_of(reply)
    may_be_bare = len(reader.fields) == 1 or getattr(reply, "bare", False)
    if len(sections) == 1 and reader.data.keys() <= {body} and not may_be_bare:
        raise Rejected([f"it has none of the headings of a reply, not even `## {body.capitalize()}`"])
    return reader.data, reader.reasons
