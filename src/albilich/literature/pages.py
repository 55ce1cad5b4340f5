"""Where things are in a document's text: the parts that a model reads, and the pages of the PDF."""

import re

PAGE = 6_000
PDF_PAGE_END = "\f"


def cuts(text: str, size: int = PAGE) -> list[int]:
    """The offsets, from 0 to the end, that cut a text into pieces of at most `size`, best at paragraphs."""
    offsets = [0]
    while len(text) - offsets[-1] > size:
        end = offsets[-1] + size
        breaks = (text.rfind(mark, end - size // 4, end) for mark in ("\n\n", "\n", " "))
        offsets.append(next((at + 1 for at in breaks if at >= 0), end))
    return [*offsets, len(text)]


def parts(text: str) -> list[int]:
    """The offsets, from 0 to the end, of what is read at a time. The parts of a PDF are its pages."""
    return [0, *(x.end() for x in re.finditer(PDF_PAGE_END, text))] if PDF_PAGE_END in text else cuts(text)


def pdf_pages(text: str, start: int, end: int) -> range:
    """The pages of the PDF that this stretch is on."""
    first, last = pdf_page(text, max(0, start)), pdf_page(text, end - 1)
    return range(first, last + 1) if first and last else range(0)


def pdf_page(text: str, offset: int) -> int | None:
    """The page of the PDF that holds this offset, from 1. None when the text did not come from a PDF."""
    return text.count(PDF_PAGE_END, 0, offset) + 1 if PDF_PAGE_END in text else None
