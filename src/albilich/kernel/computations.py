"""What a computation was given, and how much of its output its second run bore out."""

import re
from collections.abc import Callable, Iterator, Sequence

from albilich.kernel import objects as o
from albilich.kernel.state import State

Texts = Callable[[str], str]
"""From a digest to the text that the store keeps under it."""

INPUTS_OF = "inputs of "
"""Before a job's id, this asks for the very files that the job was given."""
FILES_SHOWN = 100
CASE_ALLOWANCE = 50
_PART = r"(?!\.\.?(?:/|$))[A-Za-z0-9_.,+=@()\[\] -]+"
_PATH = re.compile(rf"{_PART}(?:/{_PART})*")


def is_file_name(name: str) -> bool:
    """A path that stays inside its folder, and cannot pass for anything else in a list."""
    return len(name) <= 200 and bool(_PATH.fullmatch(name))


def is_input_name(name: str) -> bool:
    return bool(re.match(r"cas-\d+/", name) and len(name) <= 240 and _PATH.fullmatch(name))


def file_faults(item: o.Object) -> Iterator[str]:
    """A job's files are written to disk under these names, whoever made the log."""
    if isinstance(item, o.Computation | o.Result):
        names = (
            [file.name for file in item.inputs]
            if isinstance(item, o.Computation)
            else [f"{item.on}/{file.name}" for file in item.files]
        )
        if len(set(names)) < len(names) or not all(map(is_input_name, names)):
            yield f"{item.id} has two files of one name, or a name that no file may have"


def files_of(state: State, after: int = 0) -> Iterator[o.File]:
    """All that jobs were given or left, after this revision."""
    yield from (file for job in state.all(o.Computation) if state.born[job.id] > after for file in job.inputs)
    yield from (file for end in state.all(o.Result) if state.born[end.id] > after for file in end.files)


def most_output(job: o.Computation) -> int:
    """The characters that a job may print and still be cited."""
    return o.MAX_TEXT + CASE_ALLOWANCE * len(job.cases)


def files_text(files: Sequence[o.File]) -> str:
    lines = [f"{file.name}: {file.size:,} bytes, SHA-256 {file.digest}" for file in files[:FILES_SHOWN]]
    if rest := files[FILES_SHOWN:]:
        folders = ", ".join(
            dict.fromkeys(f"{file.name.partition('/')[0]}" for file in rest if "/" in file.name)
        )
        size = sum(file.size for file in rest)
        lines.append(
            f"And {len(rest):,} more, of {size:,} bytes in all" + f", under {folders:.200}" * bool(folders)
        )
    return "\n".join(lines)


def stopping_text(job: o.Computation) -> str:
    """How a job's cases may have been cut short."""
    rules = [f"printed a line that starts with {job.until!r}"] * bool(job.until) + [
        "failed"
    ] * job.stop_on_error
    rule = f"It was to stop at the first case in the list that {' or '.join(rules)}."
    return (
        f"{rule} If its last line says that it did, it shows nothing about the later cases." if rules else ""
    )


def result_lines(output: str) -> list[str]:
    return [line.rstrip() for line in output.split("\n") if line.startswith("RESULT")]


def reproduces(first: str, second: str) -> bool:
    """Whether two outputs agree: in their declared results if either has any, else in full."""
    results = result_lines(first), result_lines(second)
    return results[0] == results[1] if any(results) else first == second


def is_reproduced(state: State, job: str) -> bool:
    return any(rerun.reproduced for rerun in state.on(job, o.Rerun))


def varied(state: State, job: str) -> bool:
    """Whether its second run printed anything else than its first."""
    return any(a.output != b.output for a in state.on(job, o.Result) for b in state.on(job, o.Rerun))


def evidence(state: State, job: str, texts: Texts) -> str:
    """The output that counts: all of it if both runs printed the same, and else only the declared results."""
    if not is_reproduced(state, job):
        return ""
    output = texts(state.on(job, o.Result)[0].output)
    return "\n".join(result_lines(output)) if varied(state, job) else output
