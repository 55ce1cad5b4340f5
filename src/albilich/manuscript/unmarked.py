"""What stands for the proof of a result that has none marked: a section, a restatement or a sentence."""

import re
from difflib import SequenceMatcher
from itertools import takewhile

from albilich.folding import plain_words
from albilich.manuscript.attach import REACH, Attacher, has_words, last_sentence
from albilich.manuscript.kinds import usual
from albilich.manuscript.layout import Layout, between
from albilich.manuscript.names import by_name
from albilich.manuscript.outline import Argument, Bibliography, Block, Heading, Preamble, Statement
from albilich.manuscript.titles import announces_proof

ALIKE = 0.85
"""The share of their symbols that a result of the introduction and its restatement have in common."""

_SYMBOL = re.compile(r"\\label\s*\{[^{}]*\}|\\(?:emph|text(?:it|bf)|it|em)\b|(\\[a-zA-Z]+|\w+|[^\s{}$~*.,])")
_AGAIN = re.compile(r"restate\w*|re(?:peated|called|visited)|again|see|cf|below|above|(?:in)?formal|version")
_SUMS_UP = re.compile(
    r"(?i)\b(?:(?:have|has|'ve) (?:\w+ ){0,2}(?:prove[dn]|shown|established)|summari[sz]|sum(?:ming)? up"
    r"|(?:this|which|above \w+|preceding \w+) (?:proves|shows|establishes)|avons (?:\w+ )?(?:dé)?montré"
    r"|hemos (?:demostrado|probado)|haben .{0,30}(?:gezeigt|bewiesen)|доказа(?:на|но|ли)\b)"
)
_DERIVES = re.compile(
    r"(?i)\b(?:giv(?:es|ing)|yields?|impl(?:y|ies)|follows(?!:)|obtain|get|conclude|deduc"
    r"|(?:by|from|combining|coupling|applying) .{0,200}we have"
    r"|(?P<enough>consequence|immediate|proves|conséquence|consecuencia)|déduit|obt[ie]|découle|folgt"
    r"|erhalten|ergibt|liefert|segue|следует|вытекает|получ)|可得|立得|推出|直接推论"
)
_BREAK = re.compile(r"\n[ \t]*\n")
_LEADS_IN = re.compile(
    r"(?i)[\w:,\uff1a]\s*\Z|following|next corollary|suivant|folgende|siguiente|seguente|следующ|以下|如下"
)
_PROMISES = re.compile(
    r"(?i)\b(?:will|shall|later|below|next(?! corollary)|(?<!which is the )main|key|need|omit\w*"
    r"|in (?:the )?(?:section|appendix)|we (?:can |now )*(?:prove|show)"
    r"|(?:which|that) (?:giv|yield|impl|show)"
    r"|to (?:prove|show|obtain|get)(?! the following corollary))|following \w+ (?:giv|yield|impl)"
)
_IT = r"(?:This|It|The (?:correctness of the )?(?:above )?(?:proof|result|claim|statement|lemma|observation))"
_FOLLOWS = re.compile(
    rf"(?:\s|\\noindent)*(?:(?:{_IT}(?: \w+)?|\w+[ ~]\\ref\{{(?P<label>[^{{}}]*)\}}) (?:\w+ly )?"
    r"(?:follows(?: \w+){0,2} (?:from|by)|is (?:an? (?:\w+ )?consequence|immediate|(?:\w+ )?implied by))"
    r"|Indeed|To see this|En effet|En efecto|Действительно"
    r"|The proof(?: of this \w+)? (?:is by|(?:goes|proceeds) (?:by|as|in))"
    r"|We prove (?:this|it)(?: \w+)? by)\b"
)
_WE_PROVE = re.compile(
    r"(?:\s|\\label\{[^{}]*\})*+(?:In this \w+,? we|We)(?: now| shall| will)? prove (?:\w+[ ~])?"
    r"\\[a-zA-Z]*ref\{[^{}]*\}"
)
_DEVOTED = re.compile(
    r"\s*(?:The|In the) (?:rest|remainder) of (?:this|the) (?:sub)?section,? (?:is de(?:vo|dica)ted to|we)"
    r" (?:prove|proving|the proof of) (?:this|it)\b"
)


def _prove(attacher: Attacher, start: int, end: int, of: list[Statement], heading: str = "") -> None:
    attacher.outline.blocks.append(Argument(start, start, end, end, heading, of=of, in_prose=True))
    attacher.proved.update(of)
    for each in of:
        each.restates = None


def _points(proof: str, heading: str) -> bool:
    """Whether it only says where the proof is, or what its idea is."""
    where = len(proof) < 300 and re.search(r"(?i)app?endi[xc]|anhang|annexe|section|приложен|附录", proof)
    return bool(where or re.search("(?i)sketch|outline|idea", heading))


def _subject(attacher: Attacher, heading: Heading) -> list[Statement]:
    """What a section proves, by its title or by its first words."""
    if announces_proof(heading.title):
        return attacher.announced(heading)
    if not (opening := _WE_PROVE.match(attacher.layout.text, heading.end)):
        return []
    named = attacher.layout.statements([x.key for x in between(attacher.outline.references, *opening.span())])
    return [each for each in named if each.start < heading.start and not each.restates]


def _sections(attacher: Attacher) -> None:
    """The prose of a section called "Proof of Theorem 1" is that proof, around any lemmas."""
    text = attacher.layout.text
    blocks, position = [*attacher.outline.blocks, Preamble(len(text), len(text))], 0
    headings = [(at, x) for at, x in enumerate(blocks) if isinstance(x, Heading)]
    sections = [(at, x, named) for at, x in headings if (named := _subject(attacher, x))]
    taken: set[int] = set()
    arguments = attacher.outline.all(Argument) if sections else []
    proved = {each for x in arguments if not _points(attacher.outline.inner(x), x.heading) for each in x.of}
    # A subsection that proves a lemma keeps its text from the section around it.
    for at, heading, named in sorted(sections, key=lambda x: (not announces_proof(x[1].title), -x[1].level)):
        # A section that states the result again has proved it under that name.
        again = [each for each in named if each.restates and each.restates.start > heading.start]
        of, position = [x for x in named if x not in proved and x not in again], heading.end
        for index in range(at + 1, len(blocks)) if of else ():
            block = blocks[index]
            stated = any(position <= each.start for each in of)
            if not stated and position not in taken and has_words(text[position : block.start]):
                _prove(attacher, position, block.start, of, heading.title)
                taken.add(position)
                proved.update(of)
            position = block.end
            ends = isinstance(block, Heading) and block.level <= heading.level
            if ends or isinstance(block, Bibliography | Preamble):
                break


def _repeated(attacher: Attacher, statement: Statement) -> list[Statement]:
    """What a heading such as "Theorem (Theorem 1.2, restated)" names, if it says no more than that."""
    found = attacher.layout.statements(statement.repeats)
    if found and "\\" in statement.number:
        statement.number = re.sub(r"\\[a-zA-Z]+\*?\{[^{}]*\}", lambda _: found[0].number, statement.number)
        return found if statement.number == found[0].number else []  # Theorem 1b is not Theorem 1.
    if found and not statement.number and re.fullmatch(r"\\ref\*?\{[^{}]*\}", statement.note):
        statement.number, statement.note = found[0].number, ""
        return found
    if not statement.note:
        text = attacher.outline.inner(statement)[:100]
        typed = None if statement.number else re.match(r"\s*(?:\\textbf)?[({\s]*\\ref\{([^{}]*)\}", text)
        return attacher.layout.statements([typed[1]]) if typed else []
    words = plain_words(re.sub(r"\\[a-zA-Z]+\*?(?:\{[^{}]*\})?|\b[A-Z0-9][0-9.]*\b", " ", statement.note))
    words = words[:1] + [word for word in words[1:] if word != "of"]  # but not "Corollary (of Theorem 1)"
    quoted = attacher.layout.cites(Block(statement.start, 0, 0, statement.inner_start))
    if quoted or not all(usual(word) or _AGAIN.fullmatch(word) for word in words):
        return []
    names = (attacher.numbered.get(each.key, []) for each in by_name(statement.note, attacher.names, []))
    return found or next(names, [])[:1]


def _restatements(attacher: Attacher) -> None:
    outline, proved = attacher.outline, attacher.proved
    pairs = [(each, other) for each in attacher.results for other in _repeated(attacher, each)]
    waiting = attacher.waiting(attacher.results)
    words = {x: tuple(filter(None, _SYMBOL.findall(outline.inner(x)))) for x in attacher.results if waiting}
    by_words = {words[each]: each for each in reversed(words) if each in proved}
    pairs += [(each, by_words[words[each]]) for each in waiting if words[each] in by_words]
    # Claims are numbered afresh, but two theorems with one number are one.
    firsts: dict[str, Statement] = {}
    for each in attacher.results:
        if each.genre == "Theorem" and each.number and firsts.setdefault(each.number, each) is not each:
            pairs.append((firsts[each.number], each))
    first = attacher.results[0].start if attacher.results else 0
    end = next((x.start for x in outline.all(Heading) if x.divides and x.start > first), 0)
    for each in list(takewhile(lambda result: result.start < end, waiting))[:REACH]:
        matcher, symbols = SequenceMatcher(None, (), words[each][:500], autojunk=False), set(words[each])
        for text, other in by_words.items():
            if other.start > end and len(symbols.intersection(text)) >= ALIKE * len(symbols):
                matcher.set_seq1(text[:500])
                pairs += [(each, other)] * (matcher.quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE)
    for pair in pairs:
        for one, other in (pair, pair[::-1]):
            if one not in proved and other in proved and other.kind == "result":
                one.restates = one.restates or other
    # A copy's own copy, as when the introduction and an appendix both repeat a theorem.
    for pair in pairs:
        for one, other in (pair, pair[::-1]):
            if one not in proved:
                one.restates = one.restates or other.restates


def _derivation(layout: Layout, result: Statement) -> tuple[int, int] | None:
    """As in "With n = 1, Lemma 2 gives:", "We have proved:", or after it "This follows from Lemma 2."."""
    text, start, end = layout.text, layout.prose_before(result), result.start
    last = last_sentence(text, start, end)
    if layout.cites(Block(last, 0, 0, result.end)):
        return None
    paragraph = max((each.end() for each in _BREAK.finditer(text, start, last + 1)), default=start)
    # The author's sign that it has been proved, or is obvious.
    if re.search(r"\\qed\s*\Z", text[result.start : result.inner_end]) and has_words(text[last:end]):
        return paragraph, end
    sentence = re.sub(
        r"\\(?:[a-z]*skip|noindent|par)\b|(?<=ref)\{[^{}]*\}", "", " ".join(text[last:end].split())
    )
    if _LEADS_IN.search(sentence) and not _PROMISES.search(sentence):
        if _SUMS_UP.search(sentence):
            return start, end
        labels = (layout.outline.labels.get(x.key) for x in between(layout.outline.references, last, end))
        places = [label.at for label in labels if label]
        # What is derived from a later result is only announced here.
        if (cue := _DERIVES.search(sentence)) and max(places, default=0) < end:
            told = cue["enough"] or (result.genre == "Corollary" and end - paragraph > 60)
            return (paragraph, end) if places or told else None
    end = layout.prose_after(result)
    if _DEVOTED.match(text, result.end, end):
        return result.end, end
    if (follows := _FOLLOWS.match(text, result.end, end)) and follows["label"] in (None, result.label):
        end = stop.start() if (stop := _BREAK.search(text, follows.end(), end)) else end
        return (
            None if re.search(r"(?i)\b(?:section|appendix)\b", text[result.end : end]) else (result.end, end)
        )
    return None


def _sentences(attacher: Attacher) -> None:
    for result in attacher.waiting(attacher.results):
        if not result.restates and (found := _derivation(attacher.layout, result)):
            _prove(attacher, *found, [result])


def propose(attacher: Attacher) -> None:
    for step in (_restatements, _sections, _sentences):
        step(attacher)
        attacher.layout.arrange()
