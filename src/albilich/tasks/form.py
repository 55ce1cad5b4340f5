"""The headings and fields of a reply, as its role's instructions list them."""

from functools import cache

from msgspec import inspect as types

from albilich.tasks.schema import Field, Record, fields_of, headings_of


def _explained(name: str, each: Field) -> str:
    truth = ("yes", "no") if isinstance(each.item, types.BoolType) else ()
    parts = [" | ".join(each.allowed or truth), "a list" if each.many else "", each.description.rstrip(".")]
    return f"`{name}`" + (f" ({'; '.join(filter(None, parts))})" if any(parts) else "")


def _piece_form(name: str, record: type[Record]) -> str:
    fields, shown = dict(fields_of(record)), dict[str, str]()
    for word, names in headings_of(name, record).items():
        is_line = names in ("", "kind") or (names == "on" and not fields[names].required)
        tail = "" if is_line else " on ID" if names == "on" else " ID" if " " in word else f" {names.upper()}"
        shown.setdefault("" if is_line else names, f"`## {word}{tail}`")
    body = fields.pop(record.body, None)
    line = " or ".join(shown.values())
    for label, required in (("with", True), ("optionally", False)):
        if listed := [
            _explained(x, f) for x, f in fields.items() if f.required == required and x not in shown
        ]:
            line += f", {label} {', '.join(listed)}"
    line += f". Its text is the {_explained(record.body, body)}" if body and record.body != "text" else ""
    kinds = fields["kind"].allowed if "kind" in fields else ()
    # Other headings are mere synonyms, and are not worth their tokens.
    telling = [
        x for x in record.headings if x.lower() in record.implied or x.lower().replace(" ", "_") in kinds
    ]
    return line + (
        f". These headings set a field too: {', '.join(f'`## {x}`' for x in telling)}" if telling else ""
    )


@cache
def form(reply: type, without: tuple[str, ...] = ()) -> str:
    """The headings of this reply, for its role's instructions."""
    lines = (
        _piece_form(name, each.record)
        if each.record
        else _explained(f"## {name.replace('_', ' ').capitalize()}", each)
        + (", required" if each.required else "")
        for name, each in fields_of(reply).items()
        if name not in without
    )
    return "".join(f"- {line}.\n" for line in lines)
