"""Every backend ends in the right state."""

import pytest
from cas.needs import need_backend
from cas.programs import PROGRAMS

from albilich.cas.runner import Cas, Limits
from albilich.cas.systems import BACKENDS
from albilich.kernel.computations import result_lines


@pytest.fixture(params=BACKENDS)
def backend(request):
    need_backend(request.param)
    return request.param


def run(backend, code, sandbox="auto", **limits):
    return Cas(sandbox=sandbox, warm=False).run(backend, code, Limits(**limits))


def test_a_real_computation_gives_the_same_output_cold_and_warm(backend, sandbox, make_cas):
    cas, programs = make_cas(sandbox=sandbox), PROGRAMS[backend]
    cold, warm = (cas.run(backend, f"{programs.real}\n{programs.random}", Limits()) for _ in range(2))
    assert cold.state == "ok", cold.output
    assert result_lines(cold.output) == [programs.answer]
    assert len(cold.output.splitlines()) == 2
    assert backend in cold.version.lower()
    assert (warm.state, warm.output) == ("ok", cold.output)


@pytest.mark.parametrize("fault", ["syntax_error", "runtime_error"])
def test_an_error_is_an_error_and_shows_nothing_of_the_host(backend, fault, scratch):
    outcome = run(backend, getattr(PROGRAMS[backend], fault))
    assert outcome.state == "error"
    assert outcome.version and outcome.output.strip() and not outcome.output.endswith("]\n")
    for trace in (str(scratch), "/usr/", "site-packages", "start."):
        assert trace not in outcome.output


def test_an_endless_loop_times_out(backend):
    outcome = run(backend, PROGRAMS[backend].endless, seconds=0.3)
    assert (outcome.state, outcome.output) == ("timeout", "[stopped at the time cap of 0.3 s]\n")


def test_a_memory_hog_is_stopped(backend):
    cap = 1024 if backend in ("sage", "julia") else 400
    outcome = run(backend, PROGRAMS[backend].hog, memory_mb=cap, seconds=60)
    assert outcome.state == "error" and outcome.version
    assert outcome.output.endswith(f"[stopped at the memory cap of {cap} MB]\n")


def test_a_flood_is_cut(backend):
    outcome = run(backend, PROGRAMS[backend].flood, output_bytes=5000)
    assert outcome.state == "error"
    assert outcome.output[5000:].lstrip() == "[stopped at the output cap of 5000 bytes]\n"


@pytest.mark.parametrize(
    ("name", "code", "state", "shown"),
    [
        ("gap", 'if true then Print("x");', "error", "Syntax error"),
        ("gap", "f := function() return later; end;; Print(6 * 7); quit;", "ok", "42"),
        ("gap", "Print(2^20000);", "ok", f"{pow(2, 20000, 10**40)}"),
        ("macaulay2", "print (1 +", "error", "error"),
        ("pari", 'default(parisize, "64M");\nprint(6 * 7)', "ok", "42"),
        ("pari", "print(parapply(n -> #vector(n, i, i^2), [10^6, 10^6]))", "ok", "[1000000, 1000000]"),
        ("pari", "{f(x) =\nx + 1;", "error", "brace"),
        ("pari", 'warning("mind"); print(#vector(10^6, i, i^2)); quit', "ok", "1000000"),
        ("singular", "print(6 * 7)", "ok", "42"),
        ("singular", "if (1) { print(2);", "error", "premature end"),
        ("sympy", "print(len(str(7**9000)))", "ok", "7606"),
        ("sympy", "raise SystemExit(3)", "error", "[exit status 3]"),
        ("sympy", "import os; os.abort()", "error", "[killed by SIGABRT]"),
        ("sympy", "input()", "error", "EOFError"),
        ("sympy", "import os; os.write(1, b'\\xff'); print('π')", "ok", "\ufffdπ"),
    ],
)
def test_traps(name, code, state, shown):
    need_backend(name)
    outcome = run(name, code)
    assert outcome.state == state and shown in outcome.output and "\\\n" not in outcome.output, outcome


def test_singulars_parallel_libraries_load(sandbox):
    need_backend("singular")
    code = 'LIB "modstd.lib"; ring r = 0, (x, y), dp; ideal i = x2 - y, y3 - 2x;'
    # Their workers talk over a loopback, which only bubblewrap can give a job for itself.
    basis = "modStd" if sandbox == "bubblewrap" else "std"
    assert run("singular", f"{code} vdim({basis}(i));", sandbox).output == "6\n"
