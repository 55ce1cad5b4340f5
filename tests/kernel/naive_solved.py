"""The seven points of docs/trust.md. The fourth is left out, since these runs have no computations."""

from kernel.naive import SETTLING, bare, literal, words, worker
from kernel.naive_packets import definitions, holds, needs, texts


def question(route):
    return route.get("question", "root")


def position(route):
    return route["stance"], route.get("answer"), question(route)


def routes_beside(log, route):
    return [other for other in log.all("route") if question(other) == question(route)]


def spine_of(log, verdict):
    return [log.by_id[id] for id in log.lease(verdict)["spine"]]


def reviewed(log):
    """For each review made in this run, by its words: its packet, and whether it had an audit's standard."""
    return {
        review["reasoning"]: (log.packet(review), "This run is an audit" in log.said[task, "instructions"][0])
        for review in log.all("review")
        if log.said[task := review["patch"]["task"], "packet"]
    }


def lineage(log, claim):
    found = set(log.twins(claim))
    while (
        more := {t for c in found if (old := log.by_id[c].get("supersedes")) for t in log.twins(old)} - found
    ):
        found |= more
    return found


def two_reviews(log, item, seen):
    reviews = [r for r in log.acceptances(item["id"]) if not seen[r["reasoning"]][1] and log.is_current(r)]
    if any(log.problem not in log.packet(review) for review in reviews if not log.is_imported(review)):
        yield f"{item['id']} was reviewed under another problem"
    if min(len({worker(r) for r in reviews} - {worker(item)}), len({r["reasoning"] for r in reviews})) < 2:
        yield f"{item['id']} lacks two reviews"
    if log.gone(item["id"]):
        yield f"{item['id']} was rejected"


def point_3(log, spine, seen):
    for step in spine:
        yield from two_reviews(log, step, seen)
        packets = [
            seen[r["reasoning"]][0] for r in log.acceptances(step["id"]) if not seen[r["reasoning"]][1]
        ]
        cited = [log.claim(id)["id"] for id in (*log.cites(step, "claim"), *log.cites(step, "source"))]
        # An import adds the notation of the other problem, and a source for the works that an author cites.
        cited = [id for id in cited if "cited-for" not in id]
        if not all(holds(packet, log, [step["id"], step["claim"], *cited]) for packet in packets):
            yield f"a reviewer of {step['id']} did not see it"
        needed = {id for x in (literal(step), *log.cites(step, "claim")) for id in needs(log, x, spine)}
        if not any(holds(packet, log, [id for id in needed if "notation" not in id]) for packet in packets):
            yield f"no reviewer of {step['id']} saw all of {needed}"


def point_6(log, verdict, spine, seen):
    authors = {worker(log.by_id[id]) for step in spine for id in (step["id"], step["claim"])}
    parts = [
        part
        for part in log.acceptances(verdict["on"])
        if part["when"] <= verdict["when"]
        and set(log.lease(part)["spine"]) == set(log.lease(verdict)["spine"])
        and worker(part) not in authors
        and not any(debt["when"] > part["when"] for debt in debts_under(log, spine))
    ]
    if verdict not in parts or len({*map(worker, parts)}) < len(parts):
        yield "its verifiers are not independent, or it has lapsed"
    for step in spine:
        due = [*texts(log, step), *(log.by_id[id]["text"] for id in definitions(log, texts(log, step)))]
        due += [
            log.problem,
            *(x["text"] for x in log.all("root")[1:] if x["id"] == question(log.by_id[verdict["on"]])),
        ]
        if not any(all(text in log.packet(part) for text in due) for part in parts):
            yield f"no integration verifier read {step['id']}"
    if verdict["relation"] == "stronger":
        yield from two_reviews(log, verdict, seen)


def debts_under(log, spine):
    return [
        d for step in spine for id in (step["id"], *log.cites(step, "source")) for d in log.all("debt", id)
    ]


def objections(log, route, spine):
    for step in spine:
        if not log.stands(step):
            yield f"{step['id']} does not stand"
        attempts = log.arguments(lineage(log, step["claim"]), step.get("refutes", False))
        earlier = [other["id"] for other in attempts if other["when"] < step["when"]]
        earlier += [*lineage(log, step["claim"]), *definitions(log, texts(log, step))]
        sources = [id for id in log.cites(step, "source") if log.standing(id) != "granted"]
        earlier += [twin for id in sources for twin in log.twins(id)]
        judged = [step["id"], *sources, *(q["id"] for id in sources for q in log.all("quotation", id))]
        for debt in (debt for id in earlier for debt in log.owes(id)):
            if not any(debt["id"] in log.closed_for(id) for id in judged):
                yield f"{step['id']} has not met {debt['id']}"
    final = [
        d for d in log.all("debt", route["id"]) if d["patch"]["role"] in ("person", "integration_verifier")
    ]
    if any(map(log.is_current, final)) or log.blocked(route["id"]):
        yield "the route is objected to"
    for other in routes_beside(log, route):
        if position(other) == position(route) or other["conclusion"] in log.twins(route["conclusion"]):
            for debt in log.owes(other["id"]):
                short = debt["patch"]["operations"][0].get("relation", "exact") not in SETTLING
                if not short and debt["id"] not in log.closed_for(route["id"]):
                    yield f"the route has not met {debt['id']}"


def rivals(log, route, same=False):
    """The routes with another answer, or else those with this answer and a refutation."""
    for other in routes_beside(log, route):
        if other is not route and (position(other) == position(route)) == same:
            arguments = log.arguments(log.twins(other["conclusion"]), refutes=same)
            if any(is_evidence(log, i) for i in arguments):
                yield other


def is_evidence(log, inference):
    """Whether it awaits review, or has been accepted from premises that could all come to hold."""
    if log.fallen(inference) or not log.stands(inference):
        return not log.fallen(inference)
    return set(log.cites(inference, "claim")) <= log.closure(
        i for i in log.all("inference") if not log.fallen(i)
    )


def saw(log, verdict, other):
    return f"## `{other['id']}`" in log.packet(verdict) and words(log.by_id[other["conclusion"]]) in bare(
        log.packet(verdict)
    )


def contrary(log, route, spine):
    for step in spine:
        for other in log.arguments(log.twins(step["claim"]), not step.get("refutes")):
            if is_evidence(log, other):
                yield f"{other['id']} speaks against {literal(step)}"
    for rival in rivals(log, route):
        rulings = [
            (verdict["when"], other["id"] in verdict.get("agrees_with", ()))
            for own, other in ((route, rival), (rival, route))
            for verdict in log.all("integration", own["id"])
            if saw(log, verdict, other) and log.is_current(verdict) and log.is_final(verdict)
            if verdict["relation"] in SETTLING or other["id"] in verdict.get("agrees_with", ())
        ]
        if not max(rulings, default=(0, False))[1]:
            yield f"{rival['id']} is a rival"
    packets = [log.packet(verdict) for verdict in log.all("integration", route["id"])]
    for other in rivals(log, route, same=True):
        for against in log.arguments(log.twins(other["conclusion"]), refutes=True):
            if is_evidence(log, against) and not any(against["argument"] in packet for packet in packets):
                yield f"no verifier saw {against['id']}, which refutes {other['id']}"


def faults(log, verdict, seen):
    """Why this verdict makes its route neither a solution nor a conditional one."""
    route, spine = log.by_id[verdict["on"]], spine_of(log, verdict)
    if route["conclusion"] not in log.closure(spine, log.disputed):
        yield "the spine does not prove the conclusion"
    yield from point_3(log, spine, seen)
    yield from point_6(log, verdict, spine, seen)
    yield from objections(log, route, spine)
    yield from contrary(log, route, spine)


def check_outcome(log, status, seen):
    """Gives the verdict that bears out the outcome, unless that is `open`."""
    assert [x["id"] for x in status["questions"]] == [x["id"] for x in log.all("root")]
    verdicts = {x["id"]: _check_question(log, x, seen) for x in status["questions"]}
    worst = min(status["questions"], key=lambda x: ["open", "conditional", "solved"].index(x["outcome"]))
    assert all(status[key] == worst[key] for key in ("outcome", "route", "answer"))
    return verdicts[worst["id"]]


def _check_question(log, status, seen):
    verdicts = (v for v in log.all("integration") if v["relation"] in SETTLING and log.is_final(v))
    verdicts = (v for v in verdicts if question(log.by_id[v["on"]]) == status["id"])
    found = {v["id"]: list(faults(log, v, seen)) for v in verdicts}
    sound = [log.by_id[id] for id in found if not found[id]]
    clean = [verdict for verdict in sound if not any(map(log.recalls, spine_of(log, verdict)))]
    if not log.all("inference", refutes=True) and len({*map(position, log.all("route"))}) < 2:
        # Nothing can be contrary, so the converse holds too.
        for outcomes, verdicts in ((["solved"], clean), (["solved", "conditional"], sound)):
            assert status["outcome"] in outcomes or all(log.all("lapse", v["id"]) for v in verdicts)
    if status["outcome"] == "open":
        return None
    holders = [v for v in (clean if status["outcome"] == "solved" else sound) if v["on"] == status["route"]]
    assert holders, f"{status['outcome']} by {status['route']}, but {found}"
    assert position(log.by_id[status["route"]]) == (status["stance"], status["answer"], status["id"])
    return holders[-1]
