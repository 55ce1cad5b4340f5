"""A run that starts from a draft, with scripted workers."""

import itertools

from audit.driver import lemma, pointing, tex
from bench import Bench, approval

from albilich import Run
from albilich.engine.replay import Replay, export

NOTATION = r"Throughout, $T(n)=\sum_{k=1}^{n}k$."
DRAFT = tex(
    f"{NOTATION}\n"
    + lemma("closed", "$T(n)=n(n+1)/2$.", "Pair $k$ with $n+1-k$.")
    + lemma("gap", "For odd $n$, $(n+1)/2$ is an integer.")
    + "I have no idea yet how to do this one.\n"
    + lemma("main", "For odd $n$, $n$ divides $T(n)$.", r"Combine \ref{closed} and \ref{gap}.", "theorem")
)
READER = pointing([{"sentences": "<Throughout>", "kind": "context"}])


class Project(Bench):
    def __init__(self, folder, text=DRAFT, problem=None, name="draft.tex", **more):
        self.draft, self.path = folder / name, folder / "run.albilich"
        self.draft.write_text(text, "utf-8")
        self.run = Run.from_draft(self.path, self.draft, problem, **{"by": "Ada", "cas": False} | more)
        self.workers = (f"worker-{n}" for n in itertools.count(1))

    def read(self, reader=READER):
        while task := self.take("reader"):
            self.run.submit(task.token, reader(task))
        return self

    def edit(self, old, new):
        assert old in self.draft.read_text()
        self.draft.write_text(self.draft.read_text().replace(old, new))
        self.run.add(self.draft, by="Ada", kind="draft")
        return self.read()

    def review(self, replies):
        """All that the verifiers are offered. `replies` has, by claim, those that are not approvals."""
        while task := self.take("strict_verifier"):
            self.run.submit(task.token, replies.pop(task.claim, None) or approval(task))

    def replayed(self):
        """Checks the run, and that its recording gives the same objects again."""
        assert self.run.check()["valid"]
        recording = self.path.with_suffix(".json")
        recording.write_bytes(export(self.run))
        replay = Replay(recording, self.path.with_name("again.albilich"))
        list(replay.play())
        with replay.run.reading() as state:
            ours, theirs = (
                {k: v for k, v in x.objects.items() if k != "setting-1"} for x in (self.state, state)
            )
            assert ours == theirs
            assert {id: x.worker for id, x in state.origin.items()} == {
                id: x.worker for id, x in self.state.origin.items()
            }
        return replay.run
