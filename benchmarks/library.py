"""How often library search puts the right result among its first hits.

    python benchmarks/library.py FOLDER [--queries FILE] [--misses SET]

FOLDER holds the paper: for the queries beside this file, blueprint/src of github.com/teorth/pfr. The search
model is measured too if it is installed. Looking at a set's misses spoils it as a test.
"""

import argparse
import os
import tempfile
import time
import tomllib
from pathlib import Path

from albilich.engine.run import Run
from albilich.literature import embedding


def measure(run: Run, name: str, queries: dict[str, list[str]], show: bool) -> None:
    ranks, start = [], time.process_time()
    for query, labels in queries.items():
        found = [hit.get("label") for hit in run.use("search_library", {"query": query})["hits"]]
        ranks.append(next((rank for rank, label in enumerate(found, 1) if label in labels), 99))
        if show and ranks[-1] > 3:
            print(f"    {query}: wanted {labels}, found {found[:3]}")
    counts = ", ".join(f"first {top}: {sum(rank <= top for rank in ranks)}" for top in (1, 3, 8))
    each = 1000 * (time.process_time() - start) / len(ranks)
    print(f"  {name:9} {counts} of {len(ranks)}; {each:.0f} ms each")


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--queries", type=Path, default=Path(__file__).with_name("library_queries.toml"))
    parser.add_argument("--misses", metavar="SET")
    given = parser.parse_args()
    models = {"by words alone": scratch} | (
        {} if embedding.why_off() else {"with the model": embedding.folder()}
    )
    with Run.create(scratch / "run.albilich", "None.") as run:
        start = time.process_time()
        run.add_references([given.folder], required=True)
        print(f"read and indexed in {time.process_time() - start:.1f} s of processor time")
        for how, folder in models.items():
            os.environ["ALBILICH_SEARCH_MODEL"] = str(folder)
            print(how)
            for name, queries in tomllib.loads(given.queries.read_text("utf-8")).items():
                measure(run, name, queries, name == given.misses)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
