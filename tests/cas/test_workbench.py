"""Packages, the compiler, and the files that go into and come out of a job."""

import pytest
from cas.needs import need_backend

from albilich.cas.files import merged
from albilich.cas.runner import Cas, Limits
from albilich.cas.systems import GAP
from albilich.errors import AlbilichError

PACKAGES = """
import flint, mpmath, networkx, numpy, scipy.optimize, scipy.sparse.linalg
from pysat.card import CardEnc
from pysat.examples.genhard import PHP
from pysat.solvers import Solver
print(Solver("cadical195", PHP(4).clauses).solve(), Solver("glucose4", CardEnc.equals([1, 2, 3], 2)).solve())
print(scipy.optimize.milp([-1], integrality=1, bounds=(0, 2.5)).fun, numpy.linalg.matrix_rank(numpy.eye(3)))
print(networkx.diameter(networkx.petersen_graph()), flint.arb.pi() < 3.1416, 2 in mpmath.iv.sqrt(2) ** 2)
print(numpy.random.default_rng().random(), numpy.random.rand(), networkx.gnp_random_graph(6, 0.5).edges)
"""


def test_the_python_packages_work_and_their_seeds_are_fixed(sandbox, make_cas):
    cas = make_cas(sandbox=sandbox)
    first, second = (cas.run("sympy", PACKAGES, Limits()) for _ in range(2))
    assert first.output.splitlines()[:3] == ["False True", "-2.0 3", "2 True True"], first.output
    assert (second.state, second.output) == ("ok", first.output)


def test_cpp_has_gmp_threads_and_files_and_keeps_its_lines_when_it_is_stopped(sandbox, make_cas):
    need_backend("cpp")
    cas, shown = make_cas(sandbox=sandbox), []
    if "gmpxx" not in cas.extras("cpp"):
        pytest.skip("GMP's headers are not installed")
    code = """#include <gmpxx.h>
#include <fstream>
#include <thread>
int main() {
    mpz_class n;
    std::thread([&] { std::ifstream("cas-1/n") >> n; }).join();
    std::ofstream("out/square") << n * n;
    printf("done\\n");
    for (;;) std::this_thread::sleep_for(std::chrono::seconds(1));
}"""
    inputs = {"cas-1/n": b"%d" % 3**50}
    outcome = cas.run("cpp", code, Limits(), lambda: bool(shown), inputs, shown.append)
    assert (outcome.output, outcome.files) == ("done\n[cancelled]\n", {"square": b"%d" % 3**100})


def test_signed_overflow_in_cpp_is_an_error(sandbox, make_cas):
    need_backend("cpp")
    code = '#include <cstdio>\nint main(int n, char **) { printf("RESULT %d", (n + 99999) * 100000); }'
    outcome = make_cas(sandbox=sandbox).run("cpp", code, Limits())
    assert (outcome.state, "RESULT" in outcome.output) == ("error", False)


def test_gaps_packages_are_those_that_gap_finds():
    need_backend("gap")
    cas = Cas(warm=False)
    code = 'for name in RecNames(GAPInfo.PackagesInfo) do Print(name, "\\n"); od;'
    assert cas.extras("gap") == sorted(cas.run("gap", code, Limits()).output.split())
    assert "NOT installed: transgrp, primgrp, ctbllib" in GAP.stock(["smallgrp"])
    if "ctbllib" in cas.extras("gap"):
        assert cas.run("gap", 'Print(Irr(CharacterTable("M"))[2][1]);', Limits()).output == "196883"


def test_only_plain_files_come_out(sandbox, make_cas, tmp_path):
    (tmp_path / "canary").write_text("secret")
    code = f"""import os
os.makedirs('out/a/b')
for name in ('a/b/c.txt', 'new\\nline'): open('out/' + name, 'w').write('x')
os.symlink({str(tmp_path / "canary")!r}, 'out/link')
os.symlink({str(tmp_path)!r}, 'out/folder')"""
    cas = make_cas(sandbox=sandbox)
    outcome = cas.run("sympy", code, Limits())
    assert (outcome.files, {*outcome.unkept}) == ({"a/b/c.txt": b"x"}, {"new\nline", "link", "folder"})
    swapped = cas.run("sympy", f"import os; os.rmdir('out'); os.symlink({str(tmp_path)!r}, 'out')", Limits())
    assert (swapped.state, swapped.files, swapped.unkept) == ("ok", {}, ())


def test_files_survive_a_timeout(sandbox, make_cas):
    code = "open('out/best', 'w').write('41')\nimport time; time.sleep(99)"
    outcome = make_cas(sandbox=sandbox).run("sympy", code, Limits(seconds=1))
    assert (outcome.state, outcome.files) == ("timeout", {"best": b"41"})


@pytest.mark.parametrize("name", ["../x", "cas-1/../../x", "/x", "job.py", "cas-1/", "cas-1/.", "cas-1/a\n"])
def test_an_input_stays_in_its_folder(name, make_cas):
    need_backend("pari")
    with pytest.raises(AlbilichError, match="not the name of an input"):
        make_cas().run("pari", "", Limits(), inputs={name: b""})


def test_the_files_of_cases_share_a_folder_unless_their_names_clash():
    assert merged({0: {"a": b"1"}, 1: {"b": b"2"}}) == {"a": b"1", "b": b"2"}
    assert merged({0: {"a": b"1"}, 4: {"a": b"2"}}) == {"case-1/a": b"1", "case-5/a": b"2"}
    assert list(merged({0: {"a": b""}, 1: {"a/b": b""}})) == ["case-1/a", "case-2/a/b"]
