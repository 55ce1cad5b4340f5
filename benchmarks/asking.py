"""Search, ask and explore with outside workers, in ms: the best of three, for the worst of two shapes.

The command line's is the CPU time of a new process.

python benchmarks/asking.py [CLAIMS ...]
"""

import asyncio
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from mcp import Client, StdioServerParameters
from runs import generate

from albilich import Run

PROGRAM = str(Path(sys.executable).with_name("albilich"))
WORDS, QUESTION = "gro1 rin2", "Why did the argument for c1 fail?"
ANSWER = "## Summary\nSee [@c1].\n\n## Proposal hint\nGo on, {}."
FINDINGS = "## Summary\nOne.\n\n## Conjecture g{0}\nevidence: Small cases.\nIt is {0}."


async def session(use, n):
    await use("search", words=WORDS)
    id = (await use("ask", question=QUESTION))["id"]
    token = (await use("task_next", worker="a", role="guide"))["token"]
    await use("task_submit", token=token, reply=ANSWER.format(n))
    await use("conversation")
    await use("confirm", id=id)
    await use("explore", text=f"What of {n}?")
    token = (await use("task_next", worker="a", role="explorer"))["token"]
    await use("task_submit", token=token, reply=FINDINGS.format(n))
    await use("status")


def in_python(run, tool, arguments):
    found = getattr(run, {"task_next": "next_task", "task_submit": "submit"}.get(tool, tool))(**arguments)
    return {"token": found.token} if tool == "task_next" else found


def on_the_command_line(path, tool, arguments):
    given = [*arguments.values()]
    words = {
        "search": ["search", path, *given],
        "ask": ["ask", path, *given, "--outside"],
        "task_next": ["task", "next", path, *(f"--{name}={x}" for name, x in arguments.items())],
        "task_submit": ["task", "submit", path, *given[:1], "-"],
        "conversation": ["ask", path],
        "confirm": ["ask", path, "--confirm", *given],
        "explore": ["explore", path, *given, "--outside"],
        "status": ["status", path],
    }[tool]
    command, reply = [PROGRAM, *words, "--json"], arguments.get("reply", "")
    return json.loads(subprocess.run(command, input=reply, capture_output=True, text=True, check=True).stdout)


def childrens_time():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


async def measure(path):
    times = defaultdict(list)
    async with Client(StdioServerParameters(command=PROGRAM, args=["mcp", str(path)])) as client:
        await client.list_tools()
        with Run.open(path) as run:
            for n, interface in enumerate(["Python", "CLI", "MCP"] * 3):

                async def use(tool, interface=interface, **arguments):
                    clock = childrens_time if interface == "CLI" else time.perf_counter
                    began = clock()
                    if interface == "MCP":
                        found = json.loads((await client.call_tool(tool, arguments)).content[0].text)
                    elif interface == "CLI":
                        found = on_the_command_line(path, tool, arguments)
                    else:
                        found = in_python(run, tool, arguments)
                    which = arguments.get("role") or "findings" * ("Conjecture" in arguments.get("reply", ""))
                    times[f"{tool} {which}".strip(), interface].append(clock() - began)
                    return found

                await session(use, n)
    return {key: min(seconds) for key, seconds in times.items()}


def main(sizes, measure=measure):
    for claims in sizes:
        worst = defaultdict(lambda: defaultdict(float))
        for shape in ("mixed", "failures"):
            with tempfile.TemporaryDirectory() as folder:
                generate(path := Path(folder, "run.albilich"), claims, shape).run.close()
                for (what, interface), seconds in asyncio.run(measure(path)).items():
                    worst[what][interface] = max(worst[what][interface], seconds)
        print(f"| {claims:,} claims | Python | CLI | MCP |\n|---|--:|--:|--:|")
        for what, row in worst.items():
            print(f"| {what} |", " | ".join(f"{1000 * seconds:,.0f}" for seconds in row.values()), "|")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10, 1_000])
