"""The computer algebra systems, as data.

Every one is started on a short driver that loads its libraries, fixes its seeds, prints READY and its version,
waits for a line of input, and then runs the job's file. A warm start is a driver that is already waiting.
"""

import msgspec

READY = "albilich-ready"


class Backend(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    program: str
    suffix: str  # the driver is start.SUFFIX and the job is job.SUFFIX
    arguments: tuple[str, ...]  # {memory} stands for the cap in MB
    driver: str
    habits: str  # one line for models
    install: str
    install_without_root: str
    out_of_memory: str  # a pattern for the system's own words
    errors: str | None = None  # a pattern for errors after which it exits 0
    noise: tuple[str, ...] = ()  # patterns for the driver's traces in error messages
    files: tuple[str, ...] = ()  # what it reads: globs under its install prefix, or absolute paths
    packages: tuple[str, ...] = ()  # the Python packages that it may import; it needs the first


def _conda(package: str, program: str) -> str:
    return f"micromamba create -p ~/cas/{package} -c conda-forge {package}; then use ~/cas/{package}/bin/{program}"


def _python(prepare: str, version: str, source: str) -> str:
    return f"""\
import linecache, random, sys, traceback, types
job = types.ModuleType("__main__")
{prepare}
random.seed(0)
print("{READY}", {version})
sys.stdin.readline()
driver, sys.modules["__main__"], sys.argv = sys.modules["__main__"], job, ["job"]
try:
    exec(compile({source}, "exec"), vars(job))
except Exception as error:
    vars(job).clear()
    traceback.print_exception(type(error), error, error.__traceback__.tb_next)
    sys.exit(1)
"""


SYMPY = Backend(
    name="sympy",
    program="python",
    suffix="py",
    arguments=("-S", "start.py"),
    driver=_python(
        "import flint, sympy, sympy.combinatorics\nsympy.core.random.seed(0)\nsys.set_int_max_str_digits(0)",
        'f"SymPy {sympy.__version__}, python-flint {flint.__version__}"',
        'open("job.py", "rb").read(), "job.py"',
    ),
    habits="Python with sympy, mpmath and flint (much faster for integers, polynomials and matrices), no numpy. "
    "Import what you use and print() results. 1/2 is a float and ^ is xor: write Rational(1, 2) and **.",
    install="pip install sympy python-flint",
    install_without_root="pip install sympy python-flint",
    out_of_memory=r"^MemoryError|[Uu]nable to allocate|Cannot (re)?allocate memory",
    files=("lib*/python3*",),
    packages=("sympy", "mpmath", "flint", "python_flint.libs"),
)

BACKENDS = {backend.name: backend for backend in (SYMPY,)}
