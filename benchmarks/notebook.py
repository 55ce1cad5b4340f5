"""A SIMULATION of an open problem: what the tasks are spent on, and the size and cost of what they are shown.

Each stand-in researcher proves a better partial result, parks a lemma, and adds to the notebook.

python benchmarks/notebook.py [RESEARCH_TASKS ...]
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from runs import Bench, approval, text


def research(chance, id):
    claims = [
        {"id": f"{id}-{x}", "statement": text(chance, 400), "parked": x == "spare"} for x in ("main", "spare")
    ]
    return {
        "summary": text(chance, 1_000),
        "claims": claims,
        "inferences": [{"proves": claim["id"], "argument": text(chance, 6_000)} for claim in claims],
        "notes": [{"kind": kind, "text": text(chance, 1_000)} for kind in ("obstacle", "dead_end")],
        "best_results": [{"id": claims[0]["id"], "left": text(chance, 300)}],
    }


def milliseconds(call, *arguments):
    began = time.process_time()
    return call(*arguments), 1_000 * (time.process_time() - began)


def simulate(path, attempts):
    chance, bench, sizes, costs = random.Random(0), Bench(path, max_research=attempts, cas=False), [], []
    bench.run.desk.store.db.execute("PRAGMA synchronous = OFF")
    while True:
        task, cost = milliseconds(bench.take)
        if task is None:
            break
        reply = approval(task)
        if task.role == "researcher":
            reply = research(chance, f"t{len(sizes)}")
            sizes.append(len(task.packet))
            costs.append(cost)
        elif task.role == "advisor":
            reply |= {"approaches": [{"text": text(chance, 1_500)} for _ in range(3)]}
        bench.run.submit(task.token, reply)
    status, glance = milliseconds(bench.run.status)
    _, lookup = milliseconds(bench.run.use, "lookup", {"id": "notebook"})
    print(f"{attempts} research tasks, {len(status['claims'])} claims: {status['duties']}")
    print(f"  largest packet: {max(sizes):,}")
    print(f"  ms of CPU: next_task {max(costs[-5:]):.0f}, status {glance:.0f}, notebook {lookup:.0f}")
    bench.run.close()


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (25, 100, 500)):
        with tempfile.TemporaryDirectory() as folder:
            simulate(Path(folder, "run.albilich"), size)
