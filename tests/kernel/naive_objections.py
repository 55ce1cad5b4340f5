"""Every blocking finding in the transcripts, against the debts in the log."""

from itertools import pairwise

from kernel.naive import parsed
from kernel.naive_packets import definitions, texts


def unmended(log, task):
    """All its replies, but for those that were refused before one was applied."""
    turns = [*log.said[task, "turns"], "end"]
    applied = [after != "refusal" for kind, after in pairwise(turns) if kind == "reply"]
    return map(parsed, log.said[task, "reply"][applied.index(True) if any(applied) else 0 :])


def places(log, lease, on):
    """Where a finding must be, at the least."""
    item, steps = log.by_id.get(on), [log.by_id[id] for id in lease.get("spine", ())]
    if item is None or item["type"] == "claim":
        return {step["id"] for step in steps if step["claim"] == on}
    if item["type"] == "definition":
        return {on} if any(on in definitions(log, texts(log, step)) for step in steps) else set()
    granted = any(x.get("action") == "grant" and x["on"] == on for x in log.by_id.values())  # undone or not
    return set() if granted else {on}


def check_findings(log, since):
    ended = {event.get("task") for event in log.events if event["type"] in ("patch", "release")}
    touched = {event.get("task") for event in log.events[since:]}
    for task, lease in log.leases.items():
        if task not in ended or not (task in touched or log.said[task, "refusal"]):
            continue
        for reply in unmended(log, task):
            for finding in (*reply.get("findings", ()), *reply.get("challenges", ())):
                found = {debt["on"] for debt in log.all("debt") if finding["problem"] in debt["text"]}
                # One on a grant that nothing cites is kept as a note.
                noted = any(finding["problem"] in note["text"] for note in log.all("note", kind="doubt"))
                if finding["kind"] != "minor" and (found or not noted):
                    assert found, f"{task}: {finding} is not in the log"
                    assert places(log, lease, finding.get("on")) <= found, f"{task}: {finding} is on {found}"
    for item in log.all("steering", action="retract"):
        kept = any(item.get("text", "") in debt["text"] for debt in log.all("debt", item["on"]))
        assert kept or not item.get("text"), f"the reason of {item['id']} is no objection"
