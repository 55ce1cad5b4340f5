"""Amending, extending, signing and undoing, in ms: the best of three, for the worst of two shapes.

The command line's is the CPU time of a new process.

python benchmarks/directing.py [CLAIMS ...]
"""

import json
import subprocess
import sys
import time
from collections import defaultdict

from asking import PROGRAM, childrens_time, main
from mcp import Client, StdioServerParameters

from albilich import Run


def directions(n, proved):
    return {
        "amend": ("amend", {"problem": f"Is gro1 a rin2 in case {n}?"}),
        "extend": ("extend", {"question": f"And in case {n}?"}),
        "sign": ("steer", {"action": "sign", "target": "root", "text": "A name"}),
        "retract": ("steer", {"action": "retract", "target": proved, "text": "A slip."}),
    }


async def measure(path):
    times = defaultdict(list)
    async with Client(StdioServerParameters(command=PROGRAM, args=["mcp", str(path)])) as client:
        await client.list_tools()

        async def use(name, interface, tool, arguments):
            clock = childrens_time if interface == "CLI" else time.perf_counter
            began = clock()
            if interface == "MCP":
                done = json.loads((await client.call_tool(tool, arguments)).content[0].text)
            elif interface == "CLI":
                command = [PROGRAM, tool, path, *arguments.values(), "--json"]
                done = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            else:
                done = getattr(run, tool)(**arguments)
            times[name, interface].append(clock() - began)
            return done["id"]

        with Run.open(path) as run:
            proved = next(id for id, x in run.status()["claims"].items() if x["status"] != "open")
            for n, interface in enumerate(["Python", "CLI", "MCP"] * 3):
                for name, call in directions(n, proved).items():
                    id = await use(name, interface, *call)
                    await use(f"undo {name}", interface, "steer", {"action": "undo", "target": id})
    return {key: min(seconds) for key, seconds in times.items()}


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10, 1_000], measure)
