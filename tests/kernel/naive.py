"""Status, computed from the raw log in the most obvious way. It shares no code with the kernel."""

import json
import re


class Naive:
    def __init__(self, bodies):
        events = [json.loads(body) for body in bodies]
        self.leases = {event["id"]: event for event in events if event["type"] == "lease"}
        patches = [event for event in events if event["type"] == "patch"]
        self.items = [
            item | {"patch": patch, "when": when}
            for when, patch in enumerate(patches)
            for item in patch["operations"]
        ]
        self.by_id = {item["id"]: item for item in self.items}
        first = self.closure(barred=set())
        claims = self.all("claim")
        proved, refuted = (
            {c["statement"] for c in claims if sign + c["id"] in first} for sign in ("", "not:")
        )
        self.disputed = {claim["id"] for claim in claims if claim["statement"] in proved & refuted}
        self.true = self.closure(self.disputed)

    def all(self, type, **fields):
        return [x for x in self.items if x["type"] == type and all(x.get(k) == v for k, v in fields.items())]

    def cites(self, inference, type):
        cited = re.findall(r"\[@(.*?)\]", inference["argument"])
        return [id for id in cited if self.by_id[id.removeprefix("not:")]["type"] == type]

    def owes(self, id):
        closed = [
            debt for review in self.all("review", verdict="accept") for debt in review.get("closes", ())
        ]
        return any(debt["id"] not in closed for debt in self.all("debt", on=id))

    def gone(self, id):
        return bool(
            self.all("review", on=id, verdict="reject") or self.all("steering", on=id, action="retract")
        )

    def stands(self, inference):
        involved = [inference["id"], *self.cites(inference, "source")]
        accepted = self.all("review", on=inference["id"], verdict="accept")
        return bool(accepted) and not any(self.owes(id) or self.gone(id) for id in involved)

    def recalls(self, inference):
        return any(not self.all("steering", on=id, action="grant") for id in self.cites(inference, "source"))

    @staticmethod
    def literal(inference):
        return "not:" * inference.get("refutes", False) + inference["claim"]

    def closure(self, barred, among=None):
        usable = [i for i in among or self.all("inference") if self.stands(i) and i["claim"] not in barred]
        true = set()
        for _ in usable:
            true |= {self.literal(i) for i in usable if set(self.cites(i, "claim")) <= true}
        return true

    def status(self, claim):
        if claim in self.disputed:
            return "disputed"
        return (
            "informally_verified"
            if claim in self.true
            else "refuted"
            if f"not:{claim}" in self.true
            else "open"
        )

    def is_conditional(self, claim):
        clean = [i for i in self.all("inference") if not self.recalls(i)]
        unconditional = self.closure(self.disputed, clean) if clean else set()
        return bool({claim, f"not:{claim}"} & (self.true - unconditional))

    def integrated(self):
        """Each route whose integration has held ever since, with its spine."""
        for verdict in self.all("integration"):
            spine = [self.by_id[id] for id in self.leases[verdict["patch"]["task"]].get("spine", ())]
            route = self.by_id[verdict["on"]]
            touched = {id for i in spine for id in (i["id"], *self.cites(i, "source"))} | {route["id"]}
            reviewers = [{r["patch"]["worker"] for r in self.all("review", on=i["id"])} for i in spine]
            if (
                verdict["relation"] in ("exact", "equivalent", "stronger")
                and not any(d["on"] in touched and d["when"] >= verdict["when"] for d in self.all("debt"))
                and all(len(workers) >= 2 for workers in reviewers)
                and route["conclusion"] in self.closure(self.disputed, spine)
            ):
                yield route, spine

    def is_quiet(self):
        """No refutation and no second answer was ever put forward, so nothing can be contrary."""
        return not self.all("inference", refutes=True) and len({r["answer"] for r in self.all("route")}) < 2
