"""The LaTeX that a model may write. Whatever passes here can set text and mathematics, and nothing else."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from albilich.reports import latex, latex_text
from albilich.reports.macros import COMMAND, expand
from albilich.reports.prose import Prose
from albilich.tex.macros import Macro, definitions

RESULTS = ("theorem", "proposition", "lemma", "corollary")
STATEMENTS = (*RESULTS, "definition", "assumption", "question", "conjecture", "example", "remark")
DISPLAYS = ("equation", "align", "alignat", "gather", "multline")
ENVIRONMENTS = frozenset(
    [
        *STATEMENTS,
        *(name + star for name in DISPLAYS for star in ("", "*")),
        *("proof", "itemize", "enumerate", "center", "table", "tabular", "split", "description"),
        *("subequations", "alignedat", "quote"),
        *latex_text.ENVIRONMENTS,
    ]
)
LABEL = r"[A-Za-z0-9:._-]{1,120}"
KEY = r"[^\s{}\\%#,~^$&\"]{1,120}"

_TEXT = frozenset(
    """emph textsc textup textnormal label ref eqref cite item subsection footnote caption centering small
    multicolumn noindent smallskip medskip tag notag nonumber qedhere intertext substack allowbreak mbox
    dotsc dotsb dotsm bigm Bigm lbrack rbrack S H v c u r k i j l L o O ss ae oe aa AA textendash textemdash
    ensuremath subsubsection paragraph par bigskip cline textsl
    ( ) [ ] @ ' ` " ^ ~ = . - /""".split()  # noqa: SIM905
) | {"\n"}
# With these the page could show other words than those that the checks read.
_HIDING = re.compile(r"[hv]?phantom|[hv]space|m?kern|mskip|smash|(?:text)?color|(?:math)?[lrc]lap|raisebox")
_LATEXS_OWN = frozenset(
    """a b d t ht wd dp cr P SS AE OE th TH dh DH dj DJ ng NG sp sb span char box line index par fi or else
    number time year day month count skip mark path url title author date thanks section part value space
    empty relax input long global outer copy rule frame vector circle put oval em sl sc large huge qed do
    loop next stop null lower raise radical accent indent break""".split()  # noqa: SIM905
)
"""Names of LaTeX's that people give to their own macros. Where TeX is installed, it is asked for the rest."""
_PIECE = re.compile(r"\\(begin|end)(?![a-zA-Z])(?:\{([a-zA-Z]+\*?)\})?|\\[][()]|\\.|\$\$?|[{}]", re.DOTALL)
_CLOSERS = {"{": "}", r"\[": r"\]", r"\(": r"\)", "$": "$", "$$": "$$"}
_CITE = re.compile(r"\\cite\s*(?:\[(?:[^][{}]|\{[^{}]*\})*\])?\s*\{([^{}]*)\}")
_FORMS = {
    rf"\\(?:label|ref|eqref)(?![a-zA-Z])(?!\{{{LABEL}\}})": "takes a label of letters, digits and : . _ -",
    r"\\\\\*?\s*\[(?!\d(?:\.\d+)?(?:pt|mm|ex)\])": "after a line break, write {}[ or at most [9pt]",
    r"\^\^": "TeX would read that as another character",
    r"(?<!\\)(?:\\\\)*[%#]": r"write \% and \#: there are no comments or definitions",
}
_DIAGRAM = re.compile(r"\\begin\{tikzcd\}.{0,4000}?\\end\{tikzcd\}", re.DOTALL)
_WIDE = re.compile(r"[^\n -~]")


def _is_allowed(name: str) -> bool:
    return (name in latex_text.commands() or name in _TEXT) and not _HIDING.fullmatch(name)


def _near(text: str, at: int) -> str:
    return "`" + " ".join(text[max(0, at - 30) : at + 50].split()) + "`"


def _nesting(text: str) -> Iterator[str]:
    opened: list[tuple[str, int]] = []
    for piece in _PIECE.finditer(text):
        if piece[1] and piece[2] not in ENVIRONMENTS:
            yield f"that environment is not available: {_near(text, piece.start())}"
            return
        if opened and piece[0] == opened[-1][0]:
            opened.pop()
        elif piece[0] == "$$" and opened and opened[-1][0] == "$":
            continue  # one formula ends where the next begins
        elif piece[0] in _CLOSERS or piece[1] == "begin":
            opened.append((_CLOSERS.get(piece[0], rf"\end{{{piece[2]}}}"), piece.start()))
        elif piece[0] in _CLOSERS.values() or piece[1]:
            due = f"{opened[-1][0]} is due" if opened else "nothing is open"
            yield f"{piece[0]} stands where {due}: {_near(text, piece.start())}"
            return
    if opened:
        yield f"{opened[-1][0]} is missing after {_near(text, opened[-1][1])}"


def _faults(text: str, macros: frozenset[str] = frozenset()) -> Iterator[str]:
    names = dict.fromkeys(COMMAND.findall(text))
    if unknown := [f"\\{name[:40]}" for name in names if not (_is_allowed(name) or name in macros)]:
        yield f"these commands are not available: {' '.join(unknown[:20])}"
    for pattern, why in _FORMS.items():
        if found := re.search(pattern, text):
            yield f"{_near(text, found.start())}: {why}"
    if re.search(r"\\cite(?![a-zA-Z])", _CITE.sub("", text)) or text.replace("\\\\", "").endswith("\\"):
        yield r"a command lacks its argument. A citation is \cite{KEY} or \cite[place]{KEY}"
    if lost := [c for c in dict.fromkeys(_WIDE.findall(_CITE.sub("", text))) if "[U+" in latex_text.text(c)]:
        yield f"pdflatex has no {' '.join(map(ascii, lost[:10]))}: use a command, or Latin letters"
    yield from _nesting(text)


def cited(text: str) -> list[str]:
    return [key.strip() for keys in _CITE.findall(text) for key in keys.split(",")]


def rekeyed(text: str, keys: dict[str, str]) -> str:
    def cite(found: re.Match[str]) -> str:
        new = dict.fromkeys(keys.get(key.strip(), key.strip()) for key in found[1].split(","))
        return f"{found[0][: found.start(1) - found.start()]}{','.join(new)}}}"

    return _CITE.sub(cite, text)


def _signs(text: str) -> str:
    """In ASCII, but for the keys of citations."""
    keys = [found.span(1) for found in _CITE.finditer(text)]
    return _WIDE.sub(
        lambda c: c[0] if any(a <= c.start() < b for a, b in keys) else latex_text.text(c[0]), text
    )


class Gate:
    """The problem's macros stay macros where that is harmless, and are written out where it is not."""

    def __init__(self, problem: str = "", defined: Iterable[str] = ()) -> None:
        self._prose = Prose(problem, lambda _: None)
        self._macros = self._prose.macros
        taken = {x.name for x in definitions(problem) if problem.startswith((r"\renew", r"\let"), x.start)}
        taken |= {*defined, *_LATEXS_OWN, *ENVIRONMENTS, *COMMAND.findall(latex.definitions(""))}
        self._kept = {
            name: macro
            for name, macro in self._macros.items()
            if re.fullmatch("(?!end|the[a-z]{3}|if|audit)[a-zA-Z]+", name)
            and not (_is_allowed(name) or name in taken)
            and self._is_harmless(macro)
        }
        self._spelt = {name: macro for name, macro in self._macros.items() if name not in self._kept}

    def _is_harmless(self, macro: Macro) -> bool:
        parts = (expand(re.sub(r"#\d", "{x}", part), self._macros) for part in (macro.body, macro.default))
        plain = macro.exact and not macro.alias and re.fullmatch("o?m*", macro.parameters)
        return bool(plain) and not any(part is None or any(_faults(part)) for part in parts)

    @property
    def names(self) -> list[str]:
        return list(self._kept)

    def definitions(self) -> str:
        lines = []
        for name, macro in self._kept.items():
            count = f"[{len(macro.parameters)}]" if macro.parameters else ""
            default = f"[{{{self.tex(macro.default)}}}]" if "o" in macro.parameters else ""
            lines.append(rf"\newcommand{{\{name}}}{count}{default}{{{self.tex(macro.body)}}}")
        return "\n".join(lines)

    def _written(self, text: str) -> str | None:
        return expand(unicodedata.normalize("NFC", text.strip()).replace("\r\n", "\n"), self._spelt)

    def _drawn(self, diagram: str) -> str | None:
        return latex_text.diagram(expand(diagram, self._kept) or "")

    def faults(self, text: str) -> list[str]:
        """Also with every macro written out, since one can put its arguments together in another way."""
        written = self._written(text)
        rest = _DIAGRAM.sub(lambda x: "{x}" if self._drawn(x[0]) else x[0], written or "")
        if written is None or (whole := expand(rest, self._kept)) is None:
            return ["a macro lacks an argument, or cannot be written out: do without it"]
        return [*_faults(rest, frozenset(self._kept))] or [*_faults(whole)]

    def tex(self, text: str) -> str:
        """As it goes into the file, if it has no faults."""
        written = _DIAGRAM.sub(lambda x: self._drawn(x[0]) or "", self._written(text) or "")
        return _signs(latex_text.alphabets(written))

    def quoted(self, text: str) -> str:
        """Any text, such as a reviewer's finding, as one line."""
        return latex.Setter(set()).line(self._prose.line(text), flat=True)
