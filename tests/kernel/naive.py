"""Status, computed from the raw log in the most obvious way. The `naive` files share no code with `src`."""

import json
import re
from collections import defaultdict
from functools import cache, cached_property

SETTLING = ("exact", "equivalent", "stronger")
parsed = cache(json.loads)


def read(db):
    events = [parsed(body) for (body,) in db.execute("SELECT body FROM events ORDER BY seq")]
    said = defaultdict(list)
    sql = "SELECT task, kind, text FROM transcripts JOIN texts USING (digest) WHERE kind != 'schema'"
    for task, kind, text in db.execute(sql + " ORDER BY seq"):
        said[task, kind].append(text)
        said[task, "turns"].append(kind)
    return Naive(events, said)


def bare(text):
    """Without the ids, which an import changes."""
    return re.sub(r"\[ ?@.*?\]", "[]", text)


def words(item):
    """What an object is known by in any run. An import appends paragraphs, and changes none."""
    return bare(item.get("argument") or item.get("statement") or item["text"]).partition("\n\n")[0]


def literal(inference):
    return "not:" * inference.get("refutes", False) + inference["claim"]


def worker(item):
    return item["patch"]["worker"]


class Naive:
    def __init__(self, events, said):
        self.events, self.said = events, said
        self.leases = {event["id"]: event for event in events if event["type"] == "lease"}
        self.by_id, self._index = {}, defaultdict(list)
        for when, event in enumerate(events):
            for operation in event.get("operations", ()):
                item = self.by_id[operation["id"]] = operation | {"patch": event, "when": when}
        self.undone = self._undone()
        for item in self.by_id.values():
            if item["id"] not in self.undone or item["type"] == "source":
                for on in {None, item.get("on")}:
                    self._index[item["type"], on].append(item)

    def _undone(self):
        """With the challenges that followed, and without what a rejection left open."""
        items, found = self.by_id.values(), {}
        for undo in (x for x in items if x["type"] == "undo"):
            given = self.by_id[undo["on"]]
            for x in items:
                follows = (x["when"], x["type"], worker(x)) == (given["when"] + 1, "debt", "harness")
                if x["when"] == given["when"] or follows:
                    found[x["id"]] = undo["when"]
        for review in (x for x in items if x.get("verdict") == "reject"):
            for debt in set(self.lease(review).get("debts", ())) - set(review.get("closes", ())):
                found.pop(debt, None)
        return found

    def version(self, when):
        """The amendments that were in force at this event."""
        amendments = (x for x in self.by_id.values() if x["type"] == "amendment" and x["when"] <= when)
        return [x for x in amendments if self.undone.get(x["id"], when + 1) > when]

    @cached_property
    def problem(self):
        return [self.by_id["root"], *self.all("amendment")][-1]["text"]

    @cached_property
    def was_amended(self):
        return any(x["type"] == "amendment" for x in self.by_id.values())

    def is_current(self, item):
        return not self.was_amended or self.version(item["when"]) == self.all("amendment")

    def carries(self, verdict):
        """Whether a verdict still bears on the status of what it judged."""
        if self.is_current(verdict):
            return True
        then, now = self.version(verdict["when"]), self.all("amendment")
        touched = any(verdict["on"] in x.get("touches", ()) for x in now[len(then) :])
        return self.by_id[verdict["on"]]["type"] == "inference" and now[: len(then)] == then and not touched

    def before(self, when):
        return Naive(self.events[:when], self.said)

    def all(self, type, on=None, **fields):
        return [x for x in self._index[type, on] if all(x.get(k) == v for k, v in fields.items())]

    def lease(self, item):
        return self.leases.get(item["patch"].get("task"), {})

    def packet(self, item):
        return "".join(self.said[item["patch"]["task"], "packet"])

    def is_imported(self, item):
        return self.lease(item).get("duty") == "import"

    def claim(self, literal):
        return self.by_id[literal.removeprefix("not:")]

    def cited(self, text, type):
        ids = re.findall(r"\[@(.*?)\]", text)
        return [id for id in ids if self.by_id.get(id.removeprefix("not:"), {}).get("type") == type]

    def cites(self, inference, type):
        return self.cited(inference["argument"], type)

    def twins(self, id):
        item = self.by_id[id]
        return [x["id"] for x in self.all(item["type"], statement=item["statement"])]

    def arguments(self, claims, refutes=False):
        return [
            i for i in self.all("inference") if i["claim"] in claims and i.get("refutes", False) == refutes
        ]

    def acceptances(self, id, ever=False):
        passed = [
            verdict
            for verdict in self.all("integration", id)
            if verdict["relation"] in SETTLING
            and not any(x["type"] == "debt" for x in verdict["patch"]["operations"])
        ]
        return [x for x in self.all("review", id, verdict="accept") + passed if ever or self.carries(x)]

    def closed_for(self, id):
        rulings = (
            (debt, verdict)
            for verdict in filter(self.is_current, self.acceptances(id))
            for debt in verdict.get("closes", ())
        )
        return {debt for debt, verdict in rulings if not self.upheld_since(debt, verdict)}

    def upheld_since(self, debt, dismissal):
        later = (r for r in self.all("review", verdict="reject") if r["when"] > dismissal["when"])
        left_open = (set(self.lease(r).get("debts", ())) - set(r.get("closes", ())) for r in later)
        return self.by_id[debt]["on"] == dismissal["on"] and any(debt in debts for debts in left_open)

    def owes(self, id):
        return [debt for debt in self.all("debt", id) if debt["id"] not in self.closed_for(id)]

    def gone(self, id):
        item, ids = self.by_id[id], [id]
        if item["type"] == "quotation":
            ids = [
                q["id"]
                for s in self.twins(item["on"])
                for q in self.all("quotation", s, passage=item["passage"])
            ]
        rejections = (review for x in ids for review in self.all("review", x, verdict="reject"))
        rejected = any(item["type"] != "inference" or self.carries(review) for review in rejections)
        return rejected or self.is_dropped(id) or any(self.all("steering", x, action="retract") for x in ids)

    def is_dropped(self, source):
        return source in self.undone or any(source in x.get("drops", ()) for x in self.all("amendment"))

    def is_final(self, verdict):
        """The earlier parts of a long proof rule on nothing."""
        lease = self.lease(verdict)
        return "spine" not in lease or lease["spine"][-1] in lease["view"]["steps"]

    def deadlocked(self, id):
        since = max([0, *(x["when"] for x in self.all("steering", id, action="dismiss"))])
        own = {x["id"] for x in self.by_id.values() if x["type"] == "debt" and x["on"] == id}
        # What its first reviewer says of other attempts is no dismissal of an objection to it.
        dismissals, heard = [], set()
        for index, verdict in enumerate(filter(self.is_final, self.acceptances(id, ever=True))):
            standing = {debt for debt in own if self.undone.get(debt, len(self.events)) > verdict["when"]}
            if any(index or debt in standing for debt in set(verdict.get("closes", ())) - heard):
                dismissals.append(verdict)
            heard.update(verdict.get("closes", ()))
        return sum(verdict["when"] > since for verdict in dismissals) >= 3

    def blocked(self, id):
        return bool(self.owes(id) or self.gone(id) or self.deadlocked(id))

    def fallen(self, inference):
        return any(map(self.gone, [inference["id"], *self.cites(inference, "source")]))

    def stands(self, inference):
        involved = [inference["id"], *self.cites(inference, "source")]
        return bool(self.acceptances(inference["id"])) and not any(map(self.blocked, involved))

    def asked(self, source):
        """The reviews whose authors were asked whether it is standard."""
        return [r for r in self.all("review") if source in self.lease(r)["view"].get("asked", ())]

    def doubted(self, source):
        def doubts(review):
            debts = [x for x in review["patch"]["operations"] if x["type"] == "debt"]
            faulted = any(debt["kind"] == "source" or debt["on"] == source for debt in debts)
            return source not in review.get("standard", ()) and (review["verdict"] == "accept" or faulted)

        return (
            self.all("review", source, verdict="reject")
            or self.all("steering", source, action="retract")
            or self.all("note", source, kind="doubt")
            or any(
                debt["patch"]["role"].endswith(("verifier", "validator")) for debt in self.all("debt", source)
            )
            or any(map(doubts, self.asked(source)))
        )

    def standing(self, source):
        if self.all("steering", source, action="grant"):
            return "granted"
        quotations = [q for twin in self.twins(source) for q in self.all("quotation", twin)]
        faulted = {q["passage"] for q in quotations if self.blocked(q["id"])}
        if any(
            self.acceptances(q["id"]) and q["passage"] not in faulted for q in self.all("quotation", source)
        ):
            return "checked"
        if any(self.blocked(q["id"]) and not self.gone(q["id"]) for q in quotations):
            return "recalled"
        votes = {worker(review) for review in self.asked(source) if source in review.get("standard", ())}
        return (
            "standard" if len(votes) >= 2 and not any(map(self.doubted, self.twins(source))) else "recalled"
        )

    def recalls(self, inference):
        return any(self.standing(id) == "recalled" for id in self.cites(inference, "source"))

    def closure(self, inferences, barred=()):
        rules = [(literal(i), set(self.cites(i, "claim"))) for i in inferences if i["claim"] not in barred]
        true = set()
        while new := {conclusion for conclusion, premises in rules if premises <= true} - true:
            true |= new
        return true

    @cached_property
    def usable(self):
        return [i for i in self.all("inference") if self.stands(i)]

    @cached_property
    def disputed(self):
        first, claims = self.closure(self.usable), self.all("claim")
        proved, refuted = ({c["statement"] for c in claims if s + c["id"] in first} for s in ("", "not:"))
        return {claim["id"] for claim in claims if claim["statement"] in proved & refuted}

    @cached_property
    def true(self):
        return self.closure(self.usable, self.disputed)

    @cached_property
    def conditional(self):
        clean = self.closure([i for i in self.usable if not self.recalls(i)], self.disputed)
        return {literal.removeprefix("not:") for literal in self.true - clean}

    def status(self, claim):
        if claim in self.disputed:
            return "disputed"
        if claim in self.true:
            return "informally_verified"
        return "refuted" if f"not:{claim}" in self.true else "open"
