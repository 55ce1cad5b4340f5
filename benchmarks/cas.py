"""Round trips of a small job, cold and warm, for every backend on PATH under every sandbox that works."""

import statistics
import sys
import time
from contextlib import closing

from albilich.cas.runner import Cas, Limits
from albilich.cas.sandbox import candidates

ROUNDS = 5
JOBS = {
    "sympy": "import sympy\nx = sympy.Symbol('x')\nprint(sympy.factor(x**12 - 1))",
    "cpp": '#include <cstdio>\nint main() { printf("%d\\n", 6 * 7); }',
    "gap": 'Print(Size(DerivedSubgroup(SymmetricGroup(8))), "\\n");',
    "sage": "print(factor(ZZ['x'].gen()^12 - 1))",
    "macaulay2": "R = QQ[x]; print toString factor(x^12 - 1)",
    "singular": "ring r = 0, x, dp; factorize(x12 - 1);",
    "julia": "println(binomial(big(100), 50))",
    "pari": "print(factor(x^12 - 1))",
}


def round_trip(cas: Cas, backend: str) -> float:
    start = time.perf_counter()
    outcome = cas.run(backend, JOBS[backend], Limits())
    if outcome.state != "ok":
        sys.exit(f"{backend}: {outcome.output}")
    return time.perf_counter() - start


def probe(sandbox: str) -> float:
    start = time.perf_counter()
    Cas(sandbox=sandbox).why_off()
    return time.perf_counter() - start


def measure(sandbox: str, backend: str) -> tuple[float, float]:
    with closing(Cas(sandbox=sandbox, warm=False)) as cas:
        cas.why_off()
        cold = statistics.median(round_trip(cas, backend) for _ in range(ROUNDS))
    with closing(Cas(sandbox=sandbox)) as cas:
        round_trip(cas, backend)
        warm = []
        for _ in range(ROUNDS):
            time.sleep(1.5 * cold)  # the model's thinking, during which the next process starts
            warm.append(round_trip(cas, backend))
    return cold, statistics.median(warm)


def main() -> None:
    print(f"Medians of {ROUNDS}, in ms")
    for sandbox in (sandbox.name for sandbox in candidates("auto")):
        if reason := Cas(sandbox=sandbox).why_off():
            print(reason)
            continue
        print(f"{sandbox}: probe {1000 * statistics.median(probe(sandbox) for _ in range(ROUNDS)):.0f}")
        for backend in Cas().backends():
            cold, warm = measure(sandbox, backend)
            print(f"  {backend:10} cold {1000 * cold:5.0f}  warm {1000 * warm:4.0f}", flush=True)


if __name__ == "__main__":
    main()
