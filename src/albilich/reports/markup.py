"""HTML that is built, never pasted: whatever is not already `Markup` gets escaped."""

from collections.abc import Iterable

from markupsafe import Markup, escape

Child = str | None | Iterable["Child"]


def _text(child: Child) -> str:
    if child is None or isinstance(child, str):
        return escape(child or "")
    return "".join(map(_text, child))


def group(*children: Child) -> Markup:
    return Markup(_text(children))


def el(tag: str, *children: Child, **attributes: str | float | None) -> Markup:
    """`el("a.ref", "Lemma 1", data_id="x")` is `<a class="ref" data-id="x">Lemma 1</a>`."""
    name, *classes = tag.split(".")
    attributes["class"] = " ".join(classes).strip() or None
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{_text(children)}</{name}>")
