"""What a checker must have been shown, against the text that is on file."""

import re
from collections import Counter

from kernel.naive import bare, literal, words


def term(definition):
    marked = re.findall(r"(?:\*|emph{)(\w+)", definition["text"])
    return definition.get("term") or (
        marked[0] if marked else re.search(r"([a-z]+)[-.\d]*$", definition["id"])[1]
    )


def definitions(log, texts):
    found = {id for text in texts for id in log.cited(text, "definition")}
    while more := {id for d in found for id in log.cited(log.by_id[d]["text"], "definition")} - found:
        found |= more
    return found


def texts(log, step):
    """Its argument, and the statements of its claim and of all that it cites."""
    cited = [step["claim"], *log.cites(step, "claim"), *log.cites(step, "source")]
    return [step["argument"], *(log.claim(id)["statement"] for id in cited)]


def needs(log, premise, arguments):
    """The definitions that it cites, that its arguments cite, and those lower down whose terms it has."""
    arguments = [i for i in arguments if i["patch"]["role"] != "author"]
    below, statement = {premise}, log.claim(premise)["statement"]
    while more := {p for i in arguments if literal(i) in below for p in log.cites(i, "claim")} - below:
        below |= more
    used = definitions(log, [text for i in arguments if literal(i) in below for text in texts(log, i)])
    deeper = [f"[@{id}]" for id in used if term(log.by_id[id]) in re.findall(r"\w+", bare(statement))]
    return definitions(
        log, [statement, *(i["argument"] for i in arguments if literal(i) == premise), *deeper]
    )


def holds(packet, log, ids):
    """Whether a packet, of this run or of another, has the words of all these objects."""
    packet = bare(packet)
    return all(words(log.by_id[id]) in packet for id in ids)


def due(log, lease):
    """The texts that a packet must hold whole, given the log before its lease."""
    target, alive = log.by_id[lease["target"]], [i for i in log.all("inference") if not log.fallen(i)]
    # Which of several proofs is shown is the kernel's choice. A solution is checked against its spine.
    several = Counter(map(literal, alive))
    alive = [i for i in alive if several[literal(i)] == 1 or literal(i) not in log.true]
    found, premises = [log.problem], []
    if target["type"] == "inference":
        found += texts(log, target)
        premises = log.cites(target, "claim")
    elif target["type"] == "route":
        steps, alive = ([log.by_id[id] for id in ids] for ids in (lease["view"]["steps"], lease["spine"]))
        found += [target.get("answer") or "", *(text for step in steps for text in texts(log, step))]
        premises = [target["conclusion"], *(p for step in steps for p in log.cites(step, "claim"))]
    elif target["type"] == "integration":
        premises = [log.by_id[target["on"]]["conclusion"]]
        found.append(target["implication"])
    else:
        quotations = (q for q in log.all("quotation", target["id"]) if not log.gone(q["id"]))
        found += [target["statement"], *(q["passage"] for q in quotations)]
    needed = definitions(log, found).union(*(needs(log, premise, alive) for premise in premises))
    found += [log.claim(premise)["statement"] for premise in premises]
    return found + [log.by_id[id]["text"] for id in (*needed, *lease.get("debts", ()))]


def check_packets(log, since):
    for when, lease in enumerate(log.events[since:], since):
        if "view" in lease and lease["duty"] != "import":
            [packet] = log.said[lease["id"], "packet"]
            missing = [text for text in due(log.before(when), lease) if text.strip() not in packet]
            assert not missing, f"the packet of {lease['id']} lacks {missing}"
            told = [r["id"] for r in log.all("review", lease["target"]) if r["reasoning"] in packet]
            assert not told, f"the packet of {lease['id']} gives away {told}"
    own = [term(d) for d in log.all("definition") if log.lease(d) and not log.is_imported(d)]
    assert len(own) == len(set(own)), "a term has two definitions"
