"""What a researcher is told of the jobs that outlive their tasks."""

from collections.abc import Iterator

from albilich.kernel import objects as o
from albilich.kernel.computations import Texts, files_text
from albilich.kernel.events import Lease, Patch
from albilich.kernel.packets import fenced, script_text
from albilich.kernel.state import State
from albilich.planning.jobs import hours_left, running_long
from albilich.reports.describe import line

OUTPUT = 8_000
LISTED = 8


def callback_ask(state: State, lease: Lease, texts: Texts) -> str:
    job, [result] = state.the(o.Computation, lease.target), state.on(lease.target, o.Result)
    goal = f"the claim `{lease.claim}`" if lease.claim else "the problem"
    output, reply = texts(result.output), state.endings.get(job.task)
    added = reply.operations if isinstance(reply, Patch) else ()
    summaries = [x.text for x in added if isinstance(x, o.Note) and x.kind == "summary"]
    parts = [
        f"The long job `{job.id}` has ended `{result.state}`. Find out what it shows for {goal}, and carry "
        "the work on from there. If it found something, write the proof, and cite a short exact checker "
        "of its files where you can, since whatever is cited is run again. If not, say what it rules out.",
        *(f"Whoever started it said:\n\n{fenced(text)}" for text in summaries),
        *script_text(job),
        "It printed:" if len(output) <= OUTPUT else "Its output, which `cas_poll` has in full, ends:",
        fenced(output[-OUTPUT:]),
    ]
    if result.files:
        parts += [
            f'With `inputs: ["{job.id}"]` these are under `{job.id}/`:',
            fenced(files_text(result.files)),
        ]
    return "\n\n".join(filter(None, [*parts, result.unkept]))


def workbench(state: State) -> Iterator[str]:
    if running := running_long(state):
        yield "# Long jobs that are running"
        yield (
            "A researcher is called when each ends, so neither repeat them nor wait for them: work on "
            f"something else. A new one may have up to {int(hours_left(state) * 100) / 100:g} hours."
        )
        yield "\n".join(f"- {line(state, job)} (up to {job.hours:g} hours)" for job in running)
    if left := [result for result in state.all(o.Result) if result.files][-LISTED:]:
        yield "# The latest jobs that left files, which you can name in `inputs`"
        yield "\n".join(
            f"- {line(state, state.objects[x.on], 300)} Files: {', '.join(file.name for file in x.files[:5])}"
            + ", ..." * (len(x.files) > 5)
            for x in left
        )
