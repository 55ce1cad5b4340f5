"""From the problem as its author wrote it to the first objects of a run."""

import re
from itertools import islice
from pathlib import Path

from albilich.errors import AlbilichError
from albilich.kernel import objects as o
from albilich.literature.documents import read_paths, read_text
from albilich.tex.paper import uncomment

MAX_PROBLEM = 100_000
"""Characters. Every task is shown the whole problem."""
MAX_FILE = 4 * MAX_PROBLEM + 4
GIVEN = "Given in the problem"
"""The location of what it grants."""

_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TEX_GIVEN = re.compile(
    r"(?:(?i:\\(?:(?:sub)*section|(?:sub)?paragraph)\*?\{\s*Given[.:]?\s*\})"
    r"|^[ \t]*(?:\\(?:noindent|par|medskip|bigskip|smallskip)\s*)*"
    r"(?:\\(?:textbf|textit|emph|textsc|underline)\{|\{\\(?:bf|bfseries|it|em)\s+)?(?:Given|GIVEN)[.:]?\}?[.:]?)"
    r"\s*(?:\\\\\s*)?\\begin\{(?:itemize|enumerate|description)\}(?:\[[^\]]*\])?",
    re.MULTILINE,
)
_GIVEN_LINE = re.compile(r"[*_ ]*(Given|GIVEN)[*_:. \\]*")
_ASKS = re.compile(r"[*_]*((Prove|Show|Find|Determine|Decide|Compute|Question)\b|[A-Z].*[:?][*_ ]*$)")
_MAY_ASK = re.compile(r"(?i)\?|\b(?:prove|show|find|determine|decide|compute|deduce|whether|question)\b")
_UNFINISHED = re.compile(
    r"\s(?:an|the|of|is|are|has|have|with|for|in|to|by|and|or|that|if|then|every|each|all|any|some)\Z"
)
_TEX_TOKEN = re.compile(r"\\(begin|end|item)(?![a-zA-Z])")


def _too_long(name: str) -> AlbilichError:
    return AlbilichError(
        f"{name} is longer than the limit of {MAX_PROBLEM:,} characters. "
        "State the problem alone, and give the background with --ref."
    )


def checked(text: str, name: str = "The problem") -> str:
    if len(text) > MAX_PROBLEM:
        raise _too_long(name)
    text = read_text(text.encode(errors="replace"), name).strip()
    if not text:
        raise AlbilichError(f"{name} is empty.")
    return text


def problem_from(data: bytes, name: str) -> str:
    if len(data) > MAX_FILE:
        raise _too_long(name)
    return checked(read_text(data, name), name)


def read_problem(path: Path) -> str:
    """TeX keeps its macros and loses its comments, and takes in the files that it inputs from its folder."""
    with path.open("rb") as file:
        text = problem_from(file.read(MAX_FILE + 1), str(path))
    if path.suffix.lower() != ".tex":
        return text
    documents, problems = read_paths([path])
    if problems:
        raise AlbilichError(problems[0].replace("was read without", "needs"))
    return checked(documents[0].text, str(path))


def _goes_on(before: str, rest: str, is_last: bool) -> bool:
    """Whether an unindented line can only be more of the item: that is unfinished, or a later one follows."""
    if before.count("$$") % 2 or before.count("$") % 2 or before.count(r"\[") > before.count(r"\]"):
        return True
    if before.endswith((".", "?", "!")) or re.match(r"[*_(]*[A-Z]|\(\w\)", rest) or _MAY_ASK.search(rest):
        return False
    return bool(_UNFINISHED.search(before)) or (not is_last and rest.endswith("."))


def _own_lines(lines: list[str], start: int, end: int, is_last: bool) -> list[str]:
    """Markdown runs an unindented "Prove:" into the item above it, and would have us grant the question."""
    for number in range(start + 1, end):
        line = lines[number]
        if not line.strip() or line.startswith(("  ", "\t")):
            continue
        if _ASKS.match(line.strip()):
            return lines[start:number]
        before, rest = ("\n".join(x).strip("*_ \n") for x in (lines[start:number], lines[number:end]))
        if not _goes_on(before, rest, is_last):
            raise AlbilichError(
                f"Line {number + 1} of the problem may or may not belong to the item under Given above it: "
                f"{line[:60]!r}. Indent it if it does, and put a blank line before it if not."
            )
    return lines[start:end]


def _markdown_items(text: str) -> list[str]:
    from markdown_it import MarkdownIt

    tokens, lines = MarkdownIt().parse(text), text.split("\n")
    items, given = [], False
    for index, token in enumerate(tokens):
        if token.type == "heading_close":
            given = tokens[index - 1].content.strip("*_:. ").lower() == "given"
        elif token.type == "paragraph_close" and token.level == 0:
            given = bool(_GIVEN_LINE.fullmatch(tokens[index - 1].content.rpartition("\n")[2]))
        elif given and token.type == "list_item_open" and token.level == 1 and token.map:
            after = next(
                x for x in islice(tokens, index + 1, None) if x.level < 2 and x.type != "list_item_close"
            )
            own = _own_lines(lines, token.map[0], token.map[1], after.type != "list_item_open")
            given = len(own) == token.map[1] - token.map[0]
            item = "\n".join(own)
            items.append(item.lstrip().removeprefix(token.info + token.markup).strip())
        elif token.level == 0 and not token.type.endswith("_list_open"):
            given = False  # a list that comes after anything else may well be the questions
    return items


def _given(text: str) -> list[str]:
    """Only a .tex file has lost its comments. Elsewhere one could be granted, and a % may be meant."""
    tex = _tex_items(text)
    if tex and tex != _tex_items(uncomment(text)):
        raise AlbilichError(
            r"The `Given` list holds a TeX comment. Remove it, or write \% for a per cent sign."
        )
    items, shown = tex + _markdown_items(text), _HTML_COMMENT.sub("", text)
    if shown != text and not {*items} <= {*_tex_items(shown), *_markdown_items(shown)}:
        raise AlbilichError("The `Given` list holds, or stands in, a <!-- comment -->. Remove it.")
    return items


def _tex_items(text: str) -> list[str]:
    items = []
    for heading in _TEX_GIVEN.finditer(text):
        depth, start = 0, None
        for token in _TEX_TOKEN.finditer(text, heading.end()):
            if depth == 0 and token[1] != "begin":
                if start is not None:
                    items.append(text[start : token.start()].strip())
                start = token.end()
            depth += {"begin": 1, "end": -1}.get(token[1], 0)
            if depth < 0:
                break
    return items


def opening(text: str) -> list[o.Operation]:
    """The root, and a granted source for each item of the list right under a heading or a line `Given`."""
    operations: list[o.Operation] = [o.Root(o.ROOT, text)]
    items = _given(text) if "given" in text.lower() else []
    for number, item in enumerate(filter(None, items), 1):
        source = o.Source(f"given-{number}", item, GIVEN)
        operations += [source, o.Steering(f"steering-{number}", source.id, "grant")]
    return operations
