"""Indexing and search with 200 generated papers: python benchmarks/literature.py [PDF...]

Words follow Zipf's law, so the common ones are in nearly every passage. Any PDFs given are timed too.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path

from albilich.engine.run import Run
from albilich.literature.documents import read_paths
from albilich.literature.quotation import find

PAPERS, PARAGRAPHS, QUERIES = 200, 170, 100

rng = random.Random(1)
WORDS = [
    "".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(2, 5 + rank // 4_000))) for rank in range(30_000)
]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count: int) -> str:
    return " ".join(rng.choices(WORDS, cum_weights=WEIGHTS, k=count))


def paper() -> str:
    lemmas = (
        f"\\begin{{lemma}} {words(40)} $x_{n} \\leq n^2$ \\end{{lemma}} {words(70)}. % {words(5)}"
        for n in range(PARAGRAPHS)
    )
    return f"\\title{{{words(6)}}}\n" + "\n\n".join(lemmas)


def report(name: str, calls: list[Callable[[], object]]) -> None:
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    print(f"{name:32} median {statistics.median(times):5.1f} ms, slowest {max(times):5.1f} ms")


def main(folder: Path) -> None:
    for number in range(PAPERS):
        (folder / f"paper-{number}.tex").write_text(paper())
    start = time.perf_counter()
    documents, problems = read_paths([folder])
    assert not problems
    size = sum(len(document.text) for document in documents)
    print(f"read {len(documents)} papers, {size / 1e6:.1f} MB: {time.perf_counter() - start:.1f} s")

    run, start = Run.create(folder / "run", "None."), time.perf_counter()
    run.add_references([folder])
    library, search = run.desk.library, run.desk.toolbox.shelves.search
    seconds, size = time.perf_counter() - start, (folder / "run").stat().st_size
    print(f"read and index: {seconds:.1f} s, file {size / 1e6:.0f} MB")

    for count in (3, 8, 40):
        report(f"search, {count} words", [partial(search, words(count)) for _ in range(QUERIES)])
    common = [" ".join(rng.sample(WORDS[:10], 8)) for _ in range(QUERIES)]
    report("search, 8 of the commonest words", [partial(search, query) for query in common])
    report("search in one paper", [partial(search, words(8), document=d.id) for d in documents])
    report("read a page", [partial(library.read, document.id, 5) for document in documents])
    report("find a quotation", [partial(find, d.text, d.text.split("\n\n")[-2]) for d in documents])
    run.close()

    for path in sys.argv[1:]:
        start = time.perf_counter()
        pages = sum(document.text.count("\f") for document in read_paths([path])[0])
        print(f"read {Path(path).name}, {pages} pages: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
