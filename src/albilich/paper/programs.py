"""A paper's computations: as files that run, and as its appendix."""

import json
from collections.abc import Callable, Iterator
from importlib import resources
from textwrap import wrap

from albilich.cas.cases import PLACEHOLDER
from albilich.cas.systems import BACKENDS, READY
from albilich.kernel import objects as o
from albilich.paper.dossier import Program
from albilich.reports.describe import clip
from albilich.reports.latex_text import text, typewriter
from albilich.reports.passages import count

FOLDER = "computations"
WIDTH, CODE_LINES, OUTPUT_LINES = 84, 120, 40
MEMORY_MB = 4096


def files(program: Program, read: Callable[[o.File], bytes]) -> dict[str, bytes]:
    """`run.py` starts the system as the harness did, so that a random choice comes out the same."""
    job, system = program.job, BACKENDS[program.job.backend]
    driver = f"start.{system.suffix}"
    how = {name: getattr(system, name) for name in ("program", "suffix", "cue", "epilogue")} | {
        "shell": ["/bin/sh", "-c", system.launcher.replace(READY, "Running on"), system.name]
        if system.launcher
        else [],
        # Without -S, Python finds the user's own packages.
        "arguments": [x.replace("{memory}", str(MEMORY_MB)) for x in system.arguments if x != "-S"],
        "cases": [system.rewrite(case.encode()).decode() for case in job.cases],
        "until": job.until,
    }
    texts = {
        f"program.{system.suffix}": system.rewrite(job.code.encode()).decode(),
        "output.txt": program.output,
        driver: system.driver.replace(READY, "Running on"),
        "job.json": json.dumps(how, indent=1),
        "run.py": resources.files(__package__).joinpath("run.py.txt").read_text("utf-8"),
        **{
            name: resources.files("albilich.cas").joinpath(name).read_text("utf-8") for name in system.helpers
        },
    }
    found = {x.name: read(x) for x in job.inputs} | {name: x.encode() for name, x in texts.items()}
    return {f"{FOLDER}/{job.id}/{name}": content for name, content in found.items()}


def _listing(content: str, most: int) -> str:
    """Nothing in it can end the environment, and a line that is broken ends in a backslash."""
    content = content.expandtabs(4).replace(r"\end{verbatim", r"\ end{verbatim").rstrip()
    plain = "".join(c if " " <= c <= "~" or c == "\n" else ascii(c)[1:-1] for c in content)
    pieces = (wrap(x, WIDTH, drop_whitespace=False, break_on_hyphens=False) for x in plain.split("\n"))
    lines = "\n".join("\\\n".join(x) for x in pieces).split("\n")
    shown = "\n".join(
        lines[:most] + [f"[{len(lines) - most} more lines are in the file]"] * (len(lines) > most)
    )
    return f"{{\\footnotesize\n\\begin{{verbatim}}\n{shown}\n\\end{{verbatim}}\n}}"


def appendix(programs: tuple[Program, ...]) -> Iterator[str]:
    yield (
        f"Each program was run twice, with the output shown. The folder {typewriter(FOLDER)} that comes with "
        "this paper has them as files. A backslash at the end of a line continues it."
    )
    for program in programs:
        job = program.job
        listed = typewriter(clip(", ".join(job.cases), 600))
        cases = f", with each of {listed} for {typewriter(PLACEHOLDER)}" if job.cases else ""
        inputs = f", on {count(len(job.inputs), 'input file')} kept beside it" if job.inputs else ""
        yield "\n".join(
            [
                rf"\begin{{computation}}\label{{comp:{job.id}}}",
                f"The following program ({typewriter(job.id)}), run in {text(program.version)}"
                f"{cases}{inputs},",
                _listing(job.code, CODE_LINES),
                r"\noindent prints",
                _listing(program.output, OUTPUT_LINES),
                r"\end{computation}",
            ]
        )
