"""A person's additions and drafts, and the reading of the problem, in ms of CPU.

python benchmarks/contributing.py [CLAIMS ...]
"""

import asyncio
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from interfaces import PAPER, PROGRAM
from mcp import Client, StdioServerParameters
from runs import approval, generate, text

from albilich import Run

rows = defaultdict(dict)


def cpu():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def addition(n):
    return f"**Lemma.** Fact {n} holds.\n\n*Proof.* By [@c1]. ∎\n\n**Proof of c0.** By step {n} and [@c2]."


def draft(claims):
    chance = random.Random(claims)
    results = (
        rf"\begin{{lemma}}\label{{c{n}}}{text(chance, 300)}.\end{{lemma}}"
        rf"\begin{{proof}}{text(chance, 1000)}, by \ref{{c{min(claims - 1, 2 * n + 1)}}}.\end{{proof}}"
        for n in reversed(range(claims))
    )
    return "\\begin{definition}Let $S(n)$ be so.\\end{definition}\n" + "\n".join(results)


def measure(claims, folder):
    def timed(what, work, clock=cpu):
        began = clock()
        result = work()
        rows[what][claims] = max(rows[what].get(claims, 0), clock() - began)
        return result

    def albilich(*words, stdin=""):
        subprocess.run([PROGRAM, *map(str, words)], input=stdin, text=True, capture_output=True, check=True)

    async def mcp(path):
        async with Client(StdioServerParameters(command=PROGRAM, args=["mcp", str(path)])) as client:
            await client.list_tools()
            for tool, arguments in (("add", {"text": addition(3)}), ("problem", {})):
                began = time.perf_counter()
                assert not (await client.call_tool(tool, arguments)).is_error
                row = rows[f"MCP: first {tool}, by the clock"]
                row[claims] = max(row.get(claims, 0), time.perf_counter() - began)

    (file := folder / "draft.tex").write_text(draft(claims))
    timed("CLI: init from a draft of that many results", lambda: albilich("init", "--from", file))
    drafted = Run.open(file.with_suffix(".albilich"))
    while task := drafted.next_task("reader", "reader"):
        timed(
            "Python: a reader's reply, and the draft's entry",
            lambda: drafted.submit(task.token, approval(task)),
        )
    for run in (drafted, generate(folder / "run.albilich", claims).run):
        timed("Python: add", lambda: run.add(addition(1)))  # noqa: B023
        timed("Python: problem", run.problem)
        timed("CLI: add", lambda: albilich("add", run.path, "-", stdin=addition(2)))  # noqa: B023
        timed("CLI: problem", lambda: albilich("problem", run.path))  # noqa: B023
        timed("CLI: add a 90-line draft", lambda: albilich("add", run.path, PAPER, "--as=draft"))  # noqa: B023
        timed("CLI: status", lambda: albilich("status", run.path))  # noqa: B023
        asyncio.run(mcp(run.path))


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [10, 1_000]
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            measure(size, Path(scratch))
    print(
        "| ms for | "
        + " | ".join(f"{size:,} claims" for size in sizes)
        + " |\n|---"
        + "|--:" * len(sizes)
        + "|"
    )
    for name, row in rows.items():
        print("|", " | ".join([name, *(f"{1000 * row[size]:,.0f}" for size in sizes)]), "|")
