"""What an import promises, from the logs on both sides of it."""

from collections import Counter

from kernel.naive import literal, words


def saying(log, literal):
    return literal.startswith("not:"), words(log.claim(literal))


def reviews(log, inference):
    return {review["reasoning"] for review in log.acceptances(inference["id"])}


def objections(log, inference):
    """Each with whether it is still open."""
    ids = (inference["id"], *log.cites(inference, "source"))
    return [(debt["text"], debt in log.owes(id)) for id in ids for debt in log.all("debt", id)]


def derivable(log, inferences):
    """An import makes one claim of those with the same words."""
    rules = [(saying(log, literal(i)), {saying(log, p) for p in log.cites(i, "claim")}) for i in inferences]
    true = set()
    while new := {conclusion for conclusion, premises in rules if premises <= true} - true:
        true |= new
    return true


def check_import(before, here, there, amended):
    for source in (x for x in here.all("source") if x["id"] not in before.by_id):
        assert here.standing(source["id"]) != "granted", f"{source['id']} was granted only there"
    current = {review["reasoning"] for review in there.all("review") if there.is_current(review)}
    for review in (x for x in here.all("review") if x["id"] not in before.by_id):
        assert review["reasoning"] in current, f"{review['id']} was given under an earlier problem"
    # After an amendment, the same words may be two statements.
    if not amended:
        _check_same_words(before, here, there)


def _check_same_words(before, here, there):
    theirs = {words(i): i for i in there.all("inference")}
    known = {review["reasoning"] for review in there.all("review")}
    ruled_here = any(r["reasoning"] not in known for r in here.all("review")) or any(
        x["patch"]["role"] == "person" for x in here.all("steering")
    )
    # Two sources in the same words are one there, which has the troubles of both.
    merged = {source["id"] for source in here.all("source") if len(here.twins(source["id"])) > 1}
    ruled_here |= bool(merged)
    for ours in here.all("inference"):
        counts = Counter(review["reasoning"] for review in here.all("review", ours["id"]))
        assert max(counts.values(), default=1) == 1, f"{ours['id']} has one review twice"
        other = theirs.get(words(ours))
        gained = reviews(here, ours) - reviews(before, ours)
        assert gained <= (reviews(there, other) if other else set()), (
            f"{ours['id']} has a review from nowhere"
        )
        if other and any(map(there.is_dropped, there.cites(other, "source"))):
            continue  # what is no longer assumed there comes as recalled, like any grant
        if other and here.stands(ours) and merged.isdisjoint(here.cites(ours, "source")):
            assert not there.fallen(other), f"{ours['id']} stands, and has fallen there"
            met = {text for text, _ in objections(here, ours)}
            lost = [text for text, is_open in objections(there, other) if is_open and text not in met]
            assert not lost, f"{ours['id']} stands without a ruling on {lost}"
            # One ruling here may meet objections that took three rounds there.
            assert there.stands(other) or there.deadlocked(other["id"]) or ruled_here, (
                f"{ours['id']} stands only here"
            )
    assert len({*map(words, here.all("inference"))}) == len(here.all("inference")), "an argument came twice"
    # A user's `dismiss` stays behind, so one side of a dispute may be waiting for ours.
    waits = there.all("steering", action="dismiss") or any(map(there.deadlocked, there.by_id))
    if not ruled_here and not waits:
        borne_out = derivable(there, there.usable)
        # An objection of our own may suspend one side of a dispute.
        objected_here = {d["text"] for d in here.all("debt")} - {d["text"] for d in there.all("debt")}
        for found in here.true:
            negated, text = saying(here, found)
            assert (negated, text) in borne_out, f"{found} is verified only here"
            disputed = any(words(there.by_id[id]) == text for id in there.disputed)
            assert objected_here or not disputed, f"{found} is disputed there"
    for ours in (
        i for i in here.all("inference") if here.is_imported(i) and "It cites these" in i["argument"]
    ):
        assert here.cites(ours, "source"), f"{ours['id']} rests on a paper's citation, and has no source"
