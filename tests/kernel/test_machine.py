"""Random replies, verdicts, steering and imports on interleaved leases, against an independent checker."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from bench import PROBLEM
from hypothesis import Phase, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from kernel.moves import Workers
from kernel.moves_runs import Player
from kernel.naive import read
from kernel.naive_imports import check_import
from kernel.naive_objections import check_findings
from kernel.naive_packets import check_packets
from kernel.naive_reached import reached
from kernel.naive_solved import check_outcome, reviewed
from msgspec.structs import asdict

from albilich import AlbilichError, Run
from albilich.engine.check import check
from albilich.engine.replay import Replay, export
from albilich.engine.summary import summary
from albilich.kernel import objects as o
from albilich.kernel.authority import CHECKING
from albilich.kernel.commit import faults
from albilich.kernel.events import Lease
from albilich.kernel.outcome import verdict_of
from albilich.kernel.views import with_view
from albilich.planning.questions import question_for
from albilich.scheduler.plan import is_wanted, plan

chance = st.randoms(use_true_random=True)


class Research(RuleBasedStateMachine):
    @initialize(random=chance)
    def begin(self, random):
        self.folder, self.workers = Path(tempfile.mkdtemp()), Workers(random)
        self.players, self.seen, self.has_audit = [], {}, False
        self.start(random, random.choice(["same", "same", "same", "audit"]))

    def start(self, random, kind):
        path = self.folder / f"run-{len(self.players)}.albilich"
        if kind == "copy":
            player = random.choice(self.players).copy(path)
        elif kind == "audit":
            player = Player.audit(path, self.workers, random)
            self.has_audit = True
        else:
            player = Player.research(path, self.workers, random, PROBLEM if kind == "same" else "Is it odd?")
            self.propose(player, random)
        event(f"run: {kind}")
        self.players.append(player)
        self.toil(player, random)

    def propose(self, player, random):
        kind = random.choice(["any", "any", "tower", "short"])
        if kind == "tower":
            for reply in self.workers.tower(player.state, random):
                player.add(random, reply)
                self.toil(player, random, CHECKING)
        elif kind == "short":
            player.add(random, self.workers.short_route(player.state, random, "Yes"))
        else:
            player.answer(player.force("researcher", random), random)

    def toil(self, player, random, roles=None):
        for _ in range(random.choice([2, 5, 12])):
            if player.work(random, roles):
                self.examine(player)

    @precondition(lambda self: len(self.players) < 3)
    @rule(random=chance)
    def another_run(self, random):
        self.start(
            random, random.choice(["same", "other", "copy", "copy"] + ["audit"] * (not self.has_audit))
        )

    @rule(random=chance)
    def bring(self, random):
        if len(self.players) < 2:
            self.another_run(random)
        pair = random.sample(self.players, 2)
        for here, there in [pair, pair[::-1], pair][: random.randint(1, 3)]:
            if here.state.settings["manuscript"]:
                continue
            before = read(here.run.desk.store.db)
            here.run.import_run(there.run)
            logs = (read(player.run.desk.store.db) for player in (here, there))
            check_import(before, *logs, any(player.state.amended for player in self.players))
            last = here.run.desk.store.seq
            here.run.import_run(there.run)
            assert not (added := here.run.desk.store.rows(last)), (
                f"importing again adds {[x[2] for x in added]}"
            )
            self.examine(here)
            if random.random() < 0.4:
                here.add(random, self.workers.short_route(here.state, random, "Yes"))
                self.toil(here, random, CHECKING)

    @rule(random=chance)
    def contribute(self, random):
        player = random.choice(self.players)
        player.answer(player.force(random.choice(["researcher", "researcher", "adversary"]), random), random)

    @rule(random=chance)
    def rival(self, random):
        player = random.choice(self.players)
        if player.state.settings["manuscript"]:
            return
        reply = self.workers.short_route(player.state, random, random.choice(["No", "Sometimes"]))
        player.add(random, reply)
        self.examine(player)
        if random.random() < 0.3:
            player.steer("pause", reply["routes"][0]["id"])
        for _ in range(random.randint(0, 6)):
            player.held += filter(None, [player.take(random, CHECKING)] if random.random() < 0.15 else [])
            player.work(random, ["strict_verifier"], 0) or player.work(random, CHECKING, 0.3)
            self.examine(player)

    @rule(random=chance)
    def work(self, random):
        self.toil(random.choice(self.players), random)

    @rule(random=chance)
    def lease(self, random):
        player = random.choice(self.players)
        for _ in range(random.randint(1, 3)):
            player.held += filter(None, [player.take(random)])
            if player.held and random.random() < 0.5:
                player.end(player.held[-1], "expired")

    @precondition(lambda self: any(player.held for player in self.players))
    @rule(random=chance)
    def submit(self, random):
        player = random.choice([player for player in self.players if player.held])
        task = player.held.pop(random.randrange(len(player.held)))
        player.answer(task, random, 0.4)
        if random.random() < 0.1:
            player.send(task, random, 0.5)

    @rule(random=chance)
    def blunder(self, random):
        player = random.choice(self.players)
        if task := player.take(random):
            for _ in range(random.randint(1, 2)):
                assert not player.send(task, random, 0.5, nonsense=True)
            if random.random() < 0.5:
                player.held.append(task)
            else:
                player.end(task, random.choice(["released", "expired", "cancelled"]))

    @rule(random=chance)
    def outlast(self, random):
        """A verifier is so slow that the others finish without it."""
        player = random.choice(self.players)
        slow = []
        for _ in range(20):
            if not (task := player.take(random, CHECKING)):
                break
            if len(slow) < 2 and random.random() < (0.5 if task.role == "integration_verifier" else 0.1):
                player.end(task, "expired")
                slow.append(task)
            else:
                player.answer(task, random, 0)
        for task in slow:
            self.examine(player)
            player.answer(task, random, 0.5)

    def target(self, state, random, *kinds):
        """More often than not, something that the outcome rests on or waits for."""
        verdict = verdict_of(state)
        under = [*verdict.spine, *(s for id in verdict.spine for s in state.sources[id]), *verdict.contrary]
        ids = [x.id for kind in kinds for x in state.all(kind)]
        return random.choice([id for id in under if id in ids] * 5 + ids or [o.ROOT])

    def direct(self, player, random):
        """Gives the direction's id, if it was taken."""
        action = random.choice(
            ["challenge", "retract", "retract", "pause", "resume", "focus", "grant", "hint", "sign"]
        )
        kinds = {"challenge": (o.Claim, o.Inference, o.Source, o.Route, o.Quotation), "grant": (o.Source,)}
        kinds |= {"retract": (o.Inference, o.Source), "sign": (o.Inference,)}
        if (target := self.target(player.state, random, *kinds.get(action, (o.Claim, o.Route)))) != o.ROOT:
            return player.steer(action, target, action != "retract" or random.random() < 0.8)
        return None

    def reconsider(self, player, random):
        if player.state.settings["manuscript"]:
            return None
        if random.random() < 0.4:
            return player.run.extend(self.workers.say("Question"))["id"]
        # Every argument has the word "Fact" in its statement, and some have a term.
        change = random.choice(["Fact", "Nothing", *sorted(player.state.terms)[:2]])
        given = f"\n\nGiven:\n\n- {self.workers.say('Theorem')}" * (random.random() < 0.3)
        return player.run.amend(f"{PROBLEM} {self.workers.say(change)}{given}")["id"]

    @rule(random=chance)
    def steer(self, random):
        self.direct(player := random.choice(self.players), random)
        if player.state.deadlocked and random.random() < 0.7:
            player.steer("dismiss", next(iter(player.state.deadlocked)))

    @rule(random=chance)
    def change_the_question(self, random):
        self.reconsider(player := random.choice(self.players), random)
        self.examine(player)
        if random.random() < 0.6:
            player.add(random, self.workers.short_route(player.state, random, random.choice(["Yes", "No"])))
        self.toil(player, random, CHECKING)

    @rule(random=chance)
    def own_work(self, random):
        """A person's mathematics, a topic to explore, or a question about the run."""
        player, say = random.choice(self.players), self.workers.say
        if player.state.settings["manuscript"]:
            return
        before, on = player.standing(), self.target(player.state, random, o.Claim)
        cited = "" if on == o.ROOT else f" By [@{on}]."
        kind = random.choice(["lemma", "lemma", "proof", "counterexample", "note", "explore", "ask", "draft"])
        with suppress(AlbilichError):
            if kind == "lemma":
                player.run.add(f"**Lemma.** {say('Fact')}\n\n*Proof.* {say('Argument')}{cited}", by="ann")
            elif kind == "draft":
                gap, theorem = f"**Lemma 1.** {say('Fact')}", f"**Theorem 2.** {say('Fact')}"
                text = f"{gap}\n\n{theorem}\n\n*Proof.* {say('Argument')} By Lemma 1."
                player.run.add(text, by="ann", kind="draft")
                player.work(random, ["reader"])
            elif kind == "explore":
                player.run.explore(say("Topic"))
            elif kind == "ask":
                player.run.ask(say("Why"))
                player.work(random, ["guide"])
                assert player.standing() == before
            else:
                player.run.add(say("Argument"), by="ann", kind=kind, on=on)
            event(f"own work: {kind}")
        self.examine(player)
        self.toil(player, random)

    @rule(random=chance)
    def slip(self, random):
        """A direction, undone at once."""
        player = random.choice(self.players)
        for task in [*player.state.open_tasks.values()]:  # an amendment would end it, and file its findings
            player.end(task, "cancelled")
        before, deadlocked = player.standing(), [*player.state.deadlocked]
        others = [
            lambda: self.reconsider(player, random),
            lambda: player.steer("dismiss", deadlocked[0]) if deadlocked else player.steer("assume", o.ROOT),
        ]
        if id := random.choice([lambda: self.direct(player, random)] * 3 + others)():
            self.examine(player)
            player.run.steer("undo", id)
            assert player.standing() == before
            event(f"undone at once: {id.rpartition('-')[0]}, {player.run.status()['outcome']}")

    @rule(random=chance)
    def regret(self, random):
        """Any direction, undone however late."""
        player = random.choice(self.players)
        self.direct(player, random)
        self.toil(player, random)
        if given := [x for x in player.run.directions() if x.can_undo and x.action != "settings"]:
            player.run.steer("undo", (chosen := random.choice(given[:1] + given)).id)
            event(f"undone later: {chosen.action}")
            self.examine(player)
            self.toil(player, random, CHECKING)

    @rule(random=chance)
    def quarrel(self, random):
        player = random.choice(self.players)
        target = self.target(player.state, random, o.Inference, o.Source)
        for _ in range(random.randint(2, 3)):
            player.steer("challenge", target)
            for _ in range(8):
                if target in player.state.owed:
                    player.work(random, CHECKING, 0)
        self.examine(player)
        if random.random() < 0.5:
            player.steer("dismiss", target)

    @rule(random=chance)
    def checking_ends(self, random):
        player = random.choice(self.players)
        state = player.state
        # At most: each inference is reviewed twice and ruled on after each kind of challenge, and each route
        # is judged once more for each inference that its verifier can send back.
        for _ in range(20 + len(state.all(o.Inference)) * (5 + 3 * len(state.all(o.Route)))):
            if not player.work(random, CHECKING):
                return
            if verdict_of(player.state).integration:
                self.examine(player)
        raise AssertionError("checking does not end")

    @invariant()
    def the_promises_hold(self):
        for player in self.players:
            self.examine(player)

    def examine(self, player):
        state = player.state
        mark = player.run.desk.store.db.total_changes
        if mark == player.mark:
            return
        log, status = read(player.run.desk.store.db), player.run.status()
        self.seen |= reviewed(log)
        for id, fields in status["claims"].items():
            assert (fields["status"], bool(fields["conditional_on"])) == (
                log.status(id),
                id in log.conditional,
            )
        assert state.standing == {source["id"]: log.standing(source["id"]) for source in log.all("source")}
        verdict = check_outcome(log, status, self.seen)
        check_packets(log, player.checked)
        check_findings(log, player.checked)
        self.examine_plan(state)
        for name in reached(log, status, verdict):
            event(name)
        player.mark, player.checked = mark, len(log.events)

    def examine_plan(self, state):
        now = plan(state)
        assert now.offers or now.stop_reason or state.open_tasks
        assert not (now.offers and now.stop_reason)
        assert now.stop_reason in (None, "solved", "conditional", "stalled", "deadlocked", "reviewed")
        for offer in now.offers:
            work = asdict(offer) | {"question": question_for(state, offer)}
            lease = with_view(state, Lease("new", "", worker="new", base=state.revision, **work))
            assert not list(faults(state, lease)), f"{offer} cannot be leased"
            assert is_wanted(state, lease), f"{offer} would be cancelled at once"

    def examine_copies(self, player):
        run, path = player.run, player.run.desk.store.path
        with Run.open(path) as reopened:
            checked = check(reopened.desk)
            assert reopened.status() == run.status()
            assert (summary(checked, run.text, now := run.activity()), plan(checked)) == (
                summary(player.state, run.text, now),
                plan(player.state),
            )
        (recording := path.with_suffix(".json")).write_bytes(export(run))
        replay = Replay(recording, path.with_suffix(".replay"))
        with replay.run:
            replay.run.desk.store.db.execute("PRAGMA synchronous = OFF")
            list(replay.play())
            again = check(replay.run.desk)
        own = {"seconds": None, "settings": None}
        assert summary(again, run.text, now) | own == summary(checked, run.text, now) | own
        assert plan(again) == plan(checked)

    def teardown(self):
        try:
            for player in getattr(self, "players", ()):
                with player.run:
                    self.examine_copies(player)
        finally:
            shutil.rmtree(getattr(self, "folder", ""), ignore_errors=True)


TestResearch = Research.TestCase
# A move is drawn from one seed, so shrinking finds nothing smaller.
TestResearch.settings = settings(max_examples=70, stateful_step_count=20, phases=[Phase.generate])
