"""One run in the machine's hands: how it starts, and how its tasks are taken and answered."""

import shutil
from contextlib import suppress

from bench import PROBLEM
from kernel.moves import BOOK

from albilich import Rejected, Run
from albilich.audit.layout import Submission
from albilich.audit.submitting import audit_problem, submit_paper
from albilich.engine.leases import offers_to
from albilich.manuscript.read import read_manuscript
from albilich.planning.obligation import Obligation
from albilich.scheduler.plan import is_wanted

PAPER = r"""\documentclass{article}
\newtheorem{theorem}{Theorem}\newtheorem{lemma}{Lemma}\newtheorem{definition}{Definition}
\begin{document}
\begin{definition}\label{def:neat}A set is \emph{neat} if it is small.\end{definition}
\begin{theorem}[\cite{old}]\label{thm:old}Small sets are finite.\end{theorem}
\begin{lemma}\label{lem:one}Sets as in Definition~\ref{def:neat} are finite.\end{lemma}
\begin{proof}Apply Theorem~\ref{thm:old}.\end{proof}
\begin{lemma}\label{lem:two}Finite sets can be counted.\end{lemma}
\begin{proof}This is shown in \cite{new}.\end{proof}
\begin{lemma}\label{lem:three}One can count to three.\end{lemma}
\begin{proof}Just try.\end{proof}
\begin{theorem}\label{thm:main}Neat sets can be counted.\end{theorem}
\begin{proof}Combine Lemma~\ref{lem:one} and Lemma~\ref{lem:three}.\end{proof}
\begin{thebibliography}{9}\bibitem{old}A. Author, A Book.\bibitem{new}A. Author, in preparation.
\end{thebibliography}
\end{document}
"""


class Player:
    def __init__(self, run, workers):
        self.run, self.workers = run, workers
        self.held, self.checked, self.mark = [], 0, None
        run.desk.store.db.execute("PRAGMA synchronous = OFF")

    @classmethod
    def research(cls, path, workers, random, problem=PROBLEM):
        settings = {"stall_after": random.randint(1, 3), "context": random.choice([1_000, 1_000, 300_000])}
        player = cls(Run.create(path, problem, cas=False, patience=2, **settings), workers)
        if random.random() < 0.5:
            (book := path.with_name("book.txt")).write_text(BOOK)
            player.run.add_references([book])
        return player

    @classmethod
    def audit(cls, path, workers, random):
        (paper := path.with_name("paper.tex")).write_text(PAPER)
        manuscript, repair = read_manuscript(paper), random.random() < 0.7
        run = Run.create(path, audit_problem(manuscript), cas=False, reviews_only=True, repair=repair)
        with run.desk.store.writing() as state:
            submit_paper(run.desk.store, state, Submission(manuscript))
        return cls(run, workers)

    def copy(self, path):
        player = Player(Run.open(shutil.copy(self.run.desk.store.path, path)), self.workers)
        player.held, player.checked = [*self.held], self.checked
        return player

    @property
    def state(self):
        with self.run.desk.store.reading() as state:
            return state

    def take(self, random, roles=None):
        """One of the best offers, for a built-in worker or an outside one who may be known here."""
        name = random.choice(["ann", "bob", None, None, None, None, None, None])
        with self.run.desk.store.writing() as state:
            for worker, model in [(name, None)] * bool(name) + [(f"w{len(state.tasks) + 1}", "model")]:
                offers = [x for x in offers_to(state, worker, None) if not roles or x.role in roles]
                if offers:
                    task = self.run.desk.assign(
                        state, random.choice(offers[:1] * 3 + offers[:4]), worker, model
                    )
                    # The plan does not wait for an answer to a question, and no loop holds one.
                    wanted = task.role == "guide" or is_wanted(state, state.tasks[task.id])
                    assert wanted, f"{task.id} would be cancelled at once"
                    return task
        return None

    def force(self, role, random):
        """A request is the one duty that leaves no trace in the schedule when its target is the root."""
        worker = random.choice(["ann", self.workers.fresh("guest")])
        with self.run.desk.store.writing() as state:
            return self.run.desk.assign(state, Obligation("request", role, "root"), worker)

    def add(self, random, reply):
        task = self.force("researcher", random)
        try:
            self.run.submit(task.token, {"summary": self.workers.say("Summary")} | reply)
        except Rejected:
            self.end(task, "released")

    def send(self, task, random, harshness=None, **spoilt):
        """Whether the reply was applied."""
        reply = self.workers.reply(self.state, self.state.tasks[task.id], random, harshness)
        try:
            return self.run.submit(task.token, reply | spoilt)["applied"]
        except Rejected:
            return False

    def answer(self, task, random, harshness=None):
        if not (applied := self.send(task, random, harshness)):
            self.end(task, "released")
        return applied

    def work(self, random, roles=None, harshness=None):
        """Whether there was a task."""
        if task := self.take(random, roles):
            if random.random() < 0.1:
                self.end(task, "expired")
                self.answer(task, random, harshness)
                return True
            applied = self.answer(task, random, harshness)
            assert applied or not self.state.tasks[task.id].view, f"a prompt verdict for {task.id} is refused"
        return bool(task)

    def end(self, task, why):
        with self.run.desk.store.writing() as state:
            self.run.desk.end(state, task.id, why)

    def steer(self, action, target, reason=True):
        if target not in self.state.objects:
            return None
        with suppress(Rejected):
            return self.run.steer(action, target, self.workers.say("Remark") * reason)["id"]
        return None

    def standing(self):
        """All that a direction and its undoing must leave as it was."""
        status, state = self.run.status(), self.state
        cited = {id for sources in state.sources.values() for id in sources}
        kept = ("questions", "claims", "routes", "open_debts", "deadlocked", "contrary", "settings")
        sources = {id: standing for id, standing in status["sources"].items() if id in cited}
        return {key: status[key] for key in kept} | {"sources": sources, "paused": dict(state.paused)}
