"""Singular gives the right integer, or its job is an error."""

import pytest
from cas.needs import need_backend
from msgspec.structs import replace

from albilich.cas.runner import Cas, Limits
from albilich.cas.systems import BACKENDS, SINGULAR

RING = "ring r = 0, (a, b, c, d, e), dp; int k = 2147483647; intvec w = k, 1; intmat m[2][2] = k, 0, 0, k;\n"
POWERS = "std(ideal(a^300, b^300, c^300, d^300{}))"
POINTS, CURVE = POWERS.format(", e"), POWERS.format("")


@pytest.fixture(scope="module")
def run():
    need_backend("singular")
    return lambda code, sandbox="auto": Cas(sandbox=sandbox, warm=False).run(
        "singular", RING + code, Limits(20)
    )


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (f"vdim({POINTS})", 300**4),
        (f"vdim({POINTS}) div 7", 300**4 // 7),
        (f"vdim ({POINTS}) > 0", 1),
        (f"mult({POINTS})", 300**4),
        (f"mult({CURVE})", 300**4),
        (f"vdim({CURVE})", -1),
        ("vdim(std(ideal(a^7001, b^7001, c^7001, d^7001, e^7001)))", 7001**5),
        ("vdim(std(ideal(a^999, b^999, c^999, d^999, e^9, a^9 * b^9)))", (999**2 - 990**2) * 999**2 * 9),
        (f"vdim(std(freemodule(2) * ideal({POINTS})))", 2 * 300**4),
        (
            "typeof(vdim(std(maxideal(2)))), mult(std(ideal(1))), mult(std(ideal(0))), vdim(std(ideal(1)))",
            "int010",
        ),
        ("hilb(std(ideal(a2, b3)), 2)", "1,2,2,1,0"),
        ("hilb(std(ideal(a)), 1, intvec(3, 1, 1, 1, 1))", "1,0,0,-1,0"),
        ("hilb(std(ideal(a)), 2, intvec(3, 1, 1, 1, 1))", "1,1,1,0"),
        ('"vdim(", 2^31 - 1, w - w, int(bigint(k))', f"vdim({2**31 - 1}0,0{2**31 - 1}"),
    ],
)
def test_counts_are_exact(run, expression, value):
    outcome = run(f'print("RESULT " + string({expression}));')
    assert (outcome.state, outcome.output.replace(", ", ",")) == ("ok", f"RESULT {value}\n")


def test_a_large_count_is_the_same_however_it_is_shown(run, sandbox):
    outcome = run(f"def v = vdim({POINTS}); v; string(v); string(bigint(v)); number(v); v + 0;", sandbox)
    assert outcome.output.split() == [str(300**4)] * 5 and "unnoticed" not in outcome.version


@pytest.mark.parametrize(
    "code",
    [
        "string(2^31);",
        "bigint(2^40);",
        "bigint n = k * k;",
        "2^40 * a;",
        "k * k > 0;",
        "(k + k) div 2;",
        "3^50;",
        "k++;",
        "w + w;",
        "w + 1;",
        "-3 - w;",
        "w * 2;",
        "w[1] = k + 1;",
        "m * m;",
        "trace(m);",
        "int(bigint(2)^40);",
        "int(number(2)^40 / 3);",
        "list(1, k * 2);",
        'sprintf("%s", k * 2);',
        "proc f(int n) { return(n); } f(k * 2);",
        f"degree({CURVE});",
        f"hilb({CURVE});",
        "hilb(std(ideal(a^300, b^300, c^300, d^300, e^300)), 2);",
        f'execute("string(vdim({POINTS}));");',
        "ring s = 0, (a, b, c, d), dp; poly p = a^30000; p * p * p;",
    ],
)
def test_what_would_lose_bits_is_an_error(run, code):
    outcome = run(code)
    assert outcome.state == "error" and "overflow" in outcome.output.lower(), outcome.output


def test_a_crash_is_an_error_though_singular_carries_on(run):
    said = "Singular : signal 11 (v: 4313):"  # as it words one, before it restarts and exits 0
    assert run(f'print("{said}");').state == "error"


def test_without_a_compiler_counts_are_exact_and_reviewers_are_warned(run, monkeypatch):
    monkeypatch.setitem(
        BACKENDS, "singular", replace(SINGULAR, launcher=SINGULAR.launcher.replace("if cc", "if no"))
    )
    outcome = run(f"string(vdim({POINTS}));")
    assert outcome.output == f"{300**4}\n" and "may overflow unnoticed" in outcome.version
