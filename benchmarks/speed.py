"""One step, the packets and the cold commands, on runs of several sizes and shapes.

python benchmarks/speed.py [CLAIMS ...]
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from runs import SHAPES, approval, generate, rejection, text

PROGRAM = Path(sys.executable).with_name("albilich")
TIMER = (
    "import resource as r, subprocess as s, sys, time; t = time.time();"
    "s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    "print(time.time() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024)"
)


def steps(bench, count=30):
    """Mean CPU of submit plus next_task in ms, and the largest researcher's and verifier's task."""
    chance, task, times, sizes = random.Random(0), bench.take(), [], {}
    for n in range(count):
        size = len(task.instructions) + len(task.packet) + len(json.dumps(task.reply_schema))
        sizes[task.role] = max(size, sizes.get(task.role, 0))
        reply = approval(task)
        if task.role == "researcher" and task.claim:
            reply = reply | {"inferences": [{"proves": task.claim, "argument": text(chance, 3000)}]}
        elif task.role == "strict_verifier" and (n < 4 or len(bench.state.objects) < 200):
            reply = rejection()
        began = time.process_time()
        bench.run.submit(task.token, reply)
        task = bench.take()
        times.append(1000 * (time.process_time() - began))
        if task is None:
            break
    return statistics.mean(times), sizes.get("researcher", 0), sizes.get("strict_verifier", 0)


def cold(*arguments):
    """The best of three: seconds, and peak memory in MB."""
    command = [sys.executable, "-c", TIMER, PROGRAM, *arguments]
    return min(tuple(map(float, subprocess.check_output(command).split())) for _ in range(3))


def main(sizes):
    print(
        "| claims | shape | step, ms CPU | researcher | verifier | status, s | task next, s | check, s | MB |"
    )
    print("|---" * 9 + "|")
    for claims in sizes:
        for shape in SHAPES:
            with tempfile.TemporaryDirectory() as folder:
                bench = generate(path := Path(folder, "run.albilich"), claims, shape)
                commands = (["status", path], ["task", "next", path, "--worker=w"], ["check", path])
                step, researcher, verifier = steps(bench)
                times, memory = zip(*(cold(*command) for command in commands), strict=True)
                cells = [f"{claims:,}", shape, f"{step:.1f}", f"{researcher:,}", f"{verifier:,}"]
                print(
                    "|",
                    " | ".join([*cells, *(f"{t:.2f}" for t in times), f"{max(memory):.0f}"]),
                    "|",
                    flush=True,
                )
                bench.run.close()


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10, 100, 1_000, 10_000])
