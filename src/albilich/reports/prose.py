"""From a model's text to blocks. It yields no heading, mark, link or image, whatever the text holds."""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from msgspec.structs import replace

from albilich.kernel.objects import CITATION, NOT, claim_of
from albilich.reports import outline as b
from albilich.reports import textmode
from albilich.reports.labels import Labels
from albilich.reports.macros import argument, expand, separate
from albilich.tex.paper import uncomment

Cite = Callable[[str], b.Ref | None]
"""From an id to its link, if there is such an object."""

MAX_EMPHASIS = 3

_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    .enable("table")
    # In mathematics an indent is not code, `[G:H](x)` is not a link, and `[1]: ...` must not vanish.
    .disable(["code", "link", "image", "autolink", "reference", "lheading", "entity"])
)
_DISPLAYS = (
    "equation|displaymath|align|alignat|flalign|gather|multline|eqnarray"
    "|aligned|gathered|d?cases|array|tikzcd|CD|[pbvBV]?matrix"
)
# Formulas are taken out before Markdown is read, or their underscores and leading signs would be lost.
_LITERAL = re.compile(
    rf"""
    (?P<fence>^[ \t]*+(?P<bars>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+).*?(?:^[ \t]*+(?P=bars)|\Z))
    | \\begin\{{(?P<literally>verbatim|lstlisting)\}}(?P<verbatim>.*?)(?:\\end\{{(?P=literally)\}}|\Z)
    | \\verb\*?(?P<bar>[^a-zA-Z\s])(?P<verb>[^\n]{{1,300}}?)(?P=bar)
    | ``(?P<quoted>[^`]{{1,400}}?)''
    | (?<!`)(?P<ticks>`++)(?P<code>(?:[^`\n]|\n(?!\n))++)(?P=ticks)(?!`)
    | \$\$(?P<dollars>.+?)\$\$
    | \\\[(?P<brackets>(?:[^\\]|\\[^\[\]])*+)\\\]
    | (?P<environment>\\begin\{{(?P<name>(?:{_DISPLAYS})\*?)\}}
        (?:[^\\]++|\\(?!(?:begin|end)\{{(?P=name)\}})){{0,9000}}+\\end\{{(?P=name)\}})
    | \\\((?P<parens>(?:[^\\]|\\[^()])*+)\\\)
    | \\ensuremath\{{(?P<ensured>(?:[^{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}})++)\}}
    # A price is no formula: $5 or $6, $5-$6, $5 for $x$.
    | \$(?!\d[\d.,]*+(?:[^$\\^_=]{{0,200}}\s\$[\w\\]|[-\u2013/]\$\d))
        (?P<dollar>(?:\\(?:text[a-z]*|[hm]box)\{{[^{{}}$]*+(?:\$[^$]++\$[^{{}}$]*+)++\}}
            |[^$\\\n]|\\.|\n(?![ \t]*+\n))++)(?!(?<=[\s(])\$\d)\$
    | \[@(?P<cited>[^\[\]]*+)\]
    | (?P<star>(?<=[\w)\]}}])\*(?=[\w(])|(?<=[\^_])\*)
    | \\.
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_INTERTEXT = re.compile(r"\\(?:short)?intertext(?![a-zA-Z])")
_STRUCTURAL = re.compile(r"\\(?:label|[a-zA-Z]*ref|begin|end|[\[\]])|\$\$")
# An underscore marks emphasis only at the edge of a word, and not in a name such as __init__.
_UNDERSCORES = re.compile(
    r"\\.|(?P<name>(?<!\w)__[^\W_]++__)|(?<![^\s(])__?(?=[^\W_])|(?<=[^\s_])__?(?![^\s.,;:)])|(?P<sign>_)"
)
# A sum or an inequality that goes on in the next line starts no list and no quotation.
_OPERAND = re.compile(r"(?:(?<![^\W\d_])[^\W\d_]|[\d)}\ue001])\Z")
_SIGN = re.compile(r"[-+>] +(?:[^\W\d_](?![^\W\d_])|[\d(])|\+ +\ue000")
_ITEM = re.compile(r"\s*(?:[-+*>#]+|\d+[.)])\s")
_HELD = re.compile("\ue000(\\d+)\ue001")
_PIECES = re.compile(f"(\ue000\\d+\ue001|[{textmode.BOLD}{textmode.ITALIC}{textmode.END}])")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ue000-\ue004]")


def printable(text: str) -> str:
    """Without control characters, and without those that reorder the text around them."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def _tree(tokens: list[Token]) -> SyntaxTreeNode:
    """Markdown puts no limit on emphasis within emphasis, and every format walks it by recursion."""
    for token in tokens:
        if token.children:
            token.children = [x for x in token.children if not x.nesting or x.level < MAX_EMPHASIS]
    return SyntaxTreeNode(tokens)


def _trimmed(line: b.Line) -> Iterator[b.Inline]:
    """Without the space after a displayed formula, which would indent what follows."""
    after_display = False
    for item in line:
        if after_display and isinstance(item, str) and not (item := item.lstrip()):
            continue
        after_display = isinstance(item, b.Formula) and item.display
        yield item


def _literally(text: str) -> str:
    """With the signs of plain-text mathematics escaped, where Markdown would take them for its own."""
    lines, listing = text.split("\n"), False
    for number, line in enumerate(lines):
        before = lines[number - 1][-20:].rstrip() if number and not listing else ""
        if (
            before
            and _SIGN.match(line)
            and (_OPERAND.search(before) or (line[0] == "+" and before[-1] != ":"))
        ):
            lines[number] = "\\" + line
        else:
            listing = bool(_ITEM.match(line)) or (listing and bool(line.strip()))
    return _UNDERSCORES.sub(lambda x: x[0].replace("_", r"\_") if x.lastgroup else x[0], "\n".join(lines))


class Prose:
    """Reads the texts of one run, one at a time."""

    def __init__(self, problem: str, cite: Cite, preamble: str = "") -> None:
        """The macros of `preamble` count too, where the problem does not define their names."""
        self.cite, self._labels = cite, Labels()
        self._held: list[tuple[str, b.Line]] = []
        """What was taken out of a text before Markdown read it: its source, and what it becomes."""
        problem = printable(problem)
        whole = re.search(r"(?m)^[ \t]*\\(?:documentclass|begin\{document\})", problem)
        self.macros = separate(printable(preamble))[0]
        text = self._defined(uncomment(problem) if whole else problem)
        self.macros, self.problem = self._macros, self._source(self._labels.problem(text))

    def __call__(self, text: str) -> b.Blocks:
        return self._children(_tree(_MARKDOWN.parse(self._prepared(text))), 0)

    def line(self, text: str) -> b.Line:
        """A short text, for a place that has room for no blocks."""
        line = self._line(_tree(_MARKDOWN.parseInline(self._prepared(" ".join(text.split())))))
        return tuple(b.Formula(x.tex, exact=x.exact) if isinstance(x, b.Formula) else x for x in line)

    def _defined(self, text: str) -> str:
        """With its code held, and its own definitions read. They count in this text alone."""
        self._held, self._macros = [], self.macros
        if "\\" not in text:
            return text
        text = _LITERAL.sub(self._hold_code, text)
        macros, text = separate(text, self.macros, lambda x: self._keep(x, b.Code(self._source(x))))
        self._macros = {name: replace(x, body=self._source(x.body)) for name, x in macros.items()}
        structural = {name: x for name, x in self._macros.items() if _STRUCTURAL.match(x.body.lstrip())}
        return (structural and expand(text, structural, math=False)) or text

    def _prepared(self, text: str) -> str:
        text = _LITERAL.sub(self._hold, self._labels.other(self._defined(printable(text))))
        # A macro may stand in the text as well, and bring a formula of its own.
        expanded = (self._macros and expand(text, self._macros, math=False)) or text
        text = text if expanded == text else _LITERAL.sub(self._hold, expanded)
        return _literally(textmode.as_markdown(text))

    def _hold_code(self, match: re.Match[str]) -> str:
        # Notebooks wrap their definitions in a formula, of which nothing would be left.
        inner = match["dollar"] or match["dollars"] or match["parens"] or match["brackets"] or ""
        if inner.strip() and not separate(inner)[1].strip():
            return inner
        return self._hold(match) if match.lastgroup in ("fence", "code", "verb", "verbatim") else match[0]

    def _hold(self, match: re.Match[str]) -> str:
        item: b.Inline
        if match["quoted"]:
            return f"“{_LITERAL.sub(self._hold, match['quoted'])}”"
        if match["verbatim"] is not None:
            return "\n```\n" + self._keep(match["verbatim"].strip("\n")) + "\n```\n"
        if match["environment"] and _INTERTEXT.search(match[0]):
            return self._interrupted(match)
        if match["fence"]:
            item = b.Code(match[0])
            if body := re.fullmatch(r"(?s)([^\n]*\n)(.*)(\n[^\n]*[`~]{3})", match[0]):
                return body[1] + self._keep(body[2], b.Code(body[2])) + body[3]
        elif code := match["code"] or match["verb"]:
            item = b.Code(self._source(code))
        elif match["cited"] is not None:
            return self._keep(match[0], *self._citation(match["cited"]))
        elif match["star"]:
            item = "*"
        elif shown := match["dollars"] or match["brackets"] or match["environment"]:
            item = self._formula(shown, display=True)
        elif inline := match["parens"] or match["dollar"] or match["ensured"]:
            item = self._formula(inline, display=False)
        else:
            return match[0]
        return self._keep(match[0], item)

    def _interrupted(self, match: re.Match[str]) -> str:
        r"""The rows before and after each \intertext are displays of their own."""
        opening, closing = rf"\begin{{{match['name']}}}", rf"\end{{{match['name']}}}"
        first, *others = _INTERTEXT.split(match[0].removesuffix(closing))
        opening += "{9}" * ("alignat" in opening)
        parts = [self._keep(first + closing, self._formula(first + closing, display=True))]
        for other in others:
            words, end = argument(other, 0) or ("", 0)
            rows = opening + other[end:] + closing
            parts += [_LITERAL.sub(self._hold, words), self._keep(rows, self._formula(rows, display=True))]
        return "".join(parts)

    def _citation(self, cited: str) -> b.Line:
        if (ref := self.cite(claim_of(cited))) is None:
            return (f"[@{cited}]",)
        return ("the negation of ", ref) if cited.startswith(NOT) else (ref,)

    def _keep(self, source: str, *line: b.Inline) -> str:
        self._held.append((self._source(source), line))
        return f"\ue000{len(self._held) - 1}\ue001"

    def _formula(self, tex: str, display: bool) -> b.Formula:
        def label(match: re.Match[str]) -> str:
            words = "".join(x.label if isinstance(x, b.Ref) else str(x) for x in self._citation(match[1]))
            return r"\text{" + words.replace("_", r"\_") + "}"

        tex = re.sub(r"(?m)^[ \t]*>[ \t]", "", tex) if re.search(r"\n[ \t]*>[ \t]*$", tex) else tex
        tex = CITATION.sub(label, self._source(tex))
        expanded = expand(tex, self._macros) if self._macros else tex
        return b.Formula((tex if expanded is None else expanded).strip(), display, expanded is not None)

    def _source(self, text: str) -> str:
        return _HELD.sub(lambda match: self._held[int(match[1])][0], text)

    def _children(self, node: SyntaxTreeNode, depth: int) -> b.Blocks:
        return tuple(block for child in node.children for block in self._block(child, depth))

    def _block(self, node: SyntaxTreeNode, depth: int) -> Iterator[b.Block]:
        match node.type:
            case "paragraph":
                yield b.Paragraph(tuple(_trimmed(self._line(node))))
            case "heading":
                yield b.para(b.Styled("strong", self._line(node)))
            case "fence":
                yield b.Listing(self._source(node.content).rstrip("\n"))
            case "table":
                head, *rows = (tuple(map(self._line, r.children)) for x in node.children for r in x.children)
                yield b.Table(head, tuple(rows))
            # LaTeX allows six levels of lists and quotes, and the report itself takes up to two.
            case _ if depth >= 3:
                yield from self._children(node, depth)
            case "blockquote":
                yield b.Quote(self._children(node, depth + 1))
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield b.Items(tuple(self._children(item, depth + 1) for item in node.children), start)

    def _line(self, node: SyntaxTreeNode) -> b.Line:
        groups: list[tuple[str, list[b.Inline]]] = [("", [])]

        def close() -> None:
            opening, content = groups.pop()
            groups[-1][1].append(b.Styled("strong" if opening == textmode.BOLD else "em", tuple(content)))

        for piece in self._pieces(node):
            if isinstance(piece, str) and piece in (textmode.BOLD, textmode.ITALIC):
                groups.append((piece, []))
            elif piece != textmode.END:
                groups[-1][1].append(piece)
            elif groups[1:]:
                close()
        while groups[1:]:
            close()
        return tuple(groups[0][1])

    def _pieces(self, node: SyntaxTreeNode) -> Iterator[b.Inline]:
        for child in node.children:
            match child.type:
                case "inline":
                    yield from self._pieces(child)
                case "em" | "strong":
                    yield b.Styled("em" if child.type == "em" else "strong", self._line(child))
                case "code_inline":
                    yield b.Code(self._source(child.content))
                case "softbreak" | "hardbreak":
                    yield " "
                case _:
                    for piece in filter(None, _PIECES.split(child.content)):
                        yield from self._held[int(piece[1:-1])][1] if piece[0] == "\ue000" else (piece,)
