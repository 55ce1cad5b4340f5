"""The same six programs in each backend's language, and one that draws random numbers."""

from typing import NamedTuple


class Programs(NamedTuple):
    real: str
    answer: str
    syntax_error: str
    runtime_error: str
    endless: str
    hog: str
    flood: str
    random: str


PROGRAMS = {
    "sympy": Programs(
        real="import flint, sympy\n"
        "print('RESULT', sympy.factorint(2**32 + 1), flint.fmpz(100).partitions_p())",
        answer="RESULT {641: 1, 6700417: 1} 190569292",
        syntax_error="print(1 +)",
        runtime_error="import sympy\nsympy.Matrix([[0]]).inv()",
        endless="while True: pass",
        hog="a = []\nwhile True: a.append(b'x' * 10**7)",
        flood="while True: print('x' * 70)",
        random="import random, sympy\n"
        "print(random.random(), sympy.randprime(2, 10**18), sympy.randMatrix(2), hash('a'), object())",
    ),
    "cpp": Programs(
        real="#include <cstdio>\n#include <bit>\nint count() { int n = 0;\n"
        "for (unsigned i = 0; i < 1 << 20; i++) n += std::popcount(i) == 10; return n; }",
        answer="RESULT 184756",
        syntax_error="int main() { return 1 +; }",
        runtime_error="int main(int n, char **) { return 2147483647 + n; }",
        endless='int main() { for (;;) asm(""); }',
        hog="#include <cstring>\nchar *volatile p;\n"
        "int main() { for (;;) memset(p = new char[10000000], 1, 10000000); }",
        flood='#include <cstdio>\nint main() { for (;;) puts("xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"); }',
        random='#include <cstdlib>\nint main() { printf("RESULT %d\\n%d\\n", count(), rand()); }',
    ),
    "gap": Programs(
        real='Print("RESULT ", Number(AllSmallGroups(24), IsNilpotent), " ", Size(MathieuGroup(12)), "\\n");',
        answer="RESULT 5 95040",
        syntax_error='Print("a"); x := (1 + ;',
        runtime_error="x := 1 / 0;",
        endless="while true do od;",
        hog="a := [];; while true do Add(a, ListWithIdenticalEntries(10^7, 0)); od;",
        flood='while true do Print(2^200, "\\n"); od;',
        random='Print(Random(1, 10^15), Random(SymmetricGroup(30)), "\\n");',
    ),
    "sage": Programs(
        real="print('RESULT', QuadraticField(-23).class_number(), libgap.SymmetricGroup(5).Size(),\n"
        "      integrate(x^2, x, 0, 1))",
        answer="RESULT 3 120 1/3",
        syntax_error="print(1 +)",
        runtime_error="matrix([[0]]).inverse()",
        endless="while True: pass",
        hog="a = []\nwhile True: a.append(b'x' * 10^7)",
        flood="while True: print('x' * 70)",
        random="import random\nprint(ZZ.random_element(10^15), random.random(), hash('a'))",
    ),
    "macaulay2": Programs(
        real="R = QQ[a..d]; I = monomialCurveIdeal(R, {1, 2, 3});\n"
        'print("RESULT " | toString(degree I, length res I))',
        answer="RESULT (3,2)",
        syntax_error="x = (1 + ]",
        runtime_error="1 / 0",
        endless="while true do 1",
        hog="a = {}; while true do a = append(a, 1 << (8 * 10^8 + #a))",
        flood="while true do print(2^200)",
        random="print random(10^15)",
    ),
    "singular": Programs(
        real='LIB "primdec.lib"; ring r = 0, (x, y), dp; ideal i = x2 - 1, y3 - x;\n'
        'print("RESULT " + string(vdim(std(i))) + " " + string(size(minAssGTZ(i))));',
        answer="RESULT 6 4",
        syntax_error="int i = (1 + ;",
        runtime_error='ring r = 0, x, dp; poly f = x / 0; print("carried on");',
        endless="while (1) { }",
        hog="list a; while (1) { a[size(a) + 1] = intvec(1:20000000); }",
        flood='while (1) { print("xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"); }',
        random="random(1, 1000000000);",
    ),
    "julia": Programs(
        real='using LinearAlgebra\nprintln("RESULT ", det([big(1) // (i + j - 1) for i in 1:4, j in 1:4]))',
        answer="RESULT 1//6048000",
        syntax_error="println((1]",
        runtime_error="[1][2]",
        endless="while true end",
        hog="a = []\nwhile true push!(a, ones(10^7)) end",
        flood='while true println("x"^70) end',
        random="println(rand(Int))",
    ),
    "pari": Programs(
        real='print("RESULT ", bnfinit(x^2 + 23).no, " ", #primes([1, 10^7]))',
        answer="RESULT 3 664579",
        syntax_error="x = (1 + ;",
        runtime_error="1 / 0",
        endless="while(1, )",
        hog="a = vector(10^4, i, vector(10^6, j, j));",
        flood="while(1, print(2^200))",
        random="print(random(10^15))",
    ),
}
