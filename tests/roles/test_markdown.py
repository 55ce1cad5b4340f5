"""Replies written as Markdown."""

from contextlib import suppress

import pytest
from bench import Bench
from hypothesis import given
from hypothesis import strategies as st

from albilich import Rejected
from albilich.kernel.authority import ROLES
from albilich.roles.role import role
from albilich.tasks.draft import as_sent, read
from albilich.tasks.form import form
from albilich.tasks.schema import fields_of, parse


def data(text, name="researcher"):
    sent = read(role(name).reply, as_sent(text))
    assert sent.reasons == []
    return sent.data


RESEARCH = r"""It is always even.

## Definition good
term: good
reading: yes
An integer is *good* if $n \neq 0$.

## Lemma consecutive (Two in a row)
- **credit:** Euclid

One of $n$ and $n + 1$ is even.

### Proof
Consider $n \bmod 2$.

### Claim 1
This heading is the proof's own.

## Theorem main
Every good [@good] $n^2 + n$ is even.

## Proof of main

By [@consecutive].

```python
## Lemma in-code
```
Summary: so it is even.

## Route `direct`
conclusion: [@main]
Stance: Answers
answer: None, as far as
  anyone knows

## Dead end: induction
It is slower.

## Requests
- Euclid, Book IX, on sums
- A second one

## Remembered
None.
"""


def test_a_document_is_the_same_reply_as_its_json():
    assert data(RESEARCH) == {
        "summary": "It is always even.",
        "definitions": [
            {"id": "good", "term": "good", "reading": True, "text": r"An integer is *good* if $n \neq 0$."}
        ],
        "claims": [
            {"id": "consecutive", "credit": "Euclid", "statement": "One of $n$ and $n + 1$ is even."},
            {"id": "main", "statement": "Every good [@good] $n^2 + n$ is even."},
        ],
        "inferences": [
            {
                "proves": "consecutive",
                "argument": "Consider $n \\bmod 2$.\n\n### Claim 1\nThis heading is the proof's own.",
            },
            {
                "proves": "main",
                "argument": "By [@consecutive].\n\n```python\n## Lemma in-code\n```\nSummary: so it is even.",
            },
        ],
        "routes": [
            {
                "id": "direct",
                "conclusion": "main",
                "stance": "answers",
                "answer": "None, as far as anyone knows",
            }
        ],
        "notes": [{"kind": "dead_end", "text": "induction\n\nIt is slower."}],
        "requests": ["Euclid, Book IX, on sums", "A second one"],
    }


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("## Theorem main", "##\xa0Theorem\xa0main").replace("term: ", "term:\xa0"),
        lambda text: "\n\n" + text + "\n\n",
        lambda text: f"````markdown\n{text}````",
        lambda text: text.replace("\n## ", "\n\n---\n\n## ").replace(
            "\n\n---\n\n## Lemma in", "\n## Lemma in"
        ),
    ],
)
def test_the_way_it_was_saved_changes_nothing(saved):
    assert data(saved(RESEARCH)) == data(RESEARCH)


@pytest.mark.parametrize(
    "text",
    [
        "**Lemma 2.** A.\n\n*Proof.* B.\n\n**Theorem.** C.\n\nProof. D.",
        "# Proof of the conjecture\n\n## Lemma 2\nA.\n\n**Proof.** B.\n\n"
        "## Theorem\nC.\n## Proof (by cases)\nD.",
        "## Claims\n### Lemma 2.\nA.\n### Theorem\nC.\n"
        "### Proof of Lemma 2\nB.\n### Proof of the theorem\nD.",
    ],
)
def test_a_persons_way_of_writing_is_read(text):
    assert data(text) == {
        "claims": [{"id": "lemma-2", "statement": "A."}, {"id": "theorem", "statement": "C."}],
        "inferences": [{"proves": "lemma-2", "argument": "B."}, {"proves": "theorem", "argument": "D."}],
    }


def test_a_claim_inside_a_proof_or_a_note_is_no_new_claim():
    found = data(
        "## Lemma a\nA.\n\n**Proof.** So.\n\n**Claim.** Inner.\n\n## Note\nTried.\n\n**Claim.** False."
    )
    assert [claim["id"] for claim in found["claims"]] == ["a"]
    assert found["inferences"] == [{"proves": "a", "argument": "So.\n\n**Claim.** Inner."}]


@pytest.mark.parametrize("end", ["## Verdict\nreject", "## Verdict: Reject", "**Verdict:** **reject**."])
def test_a_review(end):
    text = (
        "I checked.\n\n## Standard results used\nNone of note.\n\n> ## Verdict\n> accept\n\n"
        '## Finding 1 (gap)\nwhere: "for all $n$"\nOnly $n > 0$.\n\n## Closes\n`debt-1`, debt-2\n\n'
    )
    assert data(text + end, "strict_verifier") == {
        "reasoning": "I checked.\n\n## Standard results used\nNone of note.\n\n> ## Verdict\n> accept",
        "findings": [{"kind": "gap", "where": "for all $n$", "problem": "Only $n > 0$."}],
        "closes": ["debt-1", "debt-2"],
        "verdict": "reject",
    }


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Wrong.\n## Verdict\nreject\n## Verdict\naccept", "given twice"),
        ("Fine.\n## Finding\nkind: gap\non: a\non: b\nNo.\n## Verdict\naccept", "given twice"),
    ],
)
def test_a_verdict_that_could_be_misread_is_refused(text, reason):
    assert reason in read(role("strict_verifier").reply, text).reasons[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Let me think about this.", "none of the headings"),
        ("## Lemma a\n```\ncode\n## Lemma b\nB.", "line 2 is never closed"),
        ("## Note\nx\n" * 2_001, "over 2,000 pieces"),
        ("x" * 2_000_001, "over the limit"),
        ('{"notes": [{"text": "x"}], "notes": []}', "`notes` twice"),
        ('{"summary": "x",}', "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_reply_is_refused(text, reason):
    with pytest.raises(Rejected, match=reason):
        data(text)


def test_lean_comes_out_of_its_fence_and_an_overview_needs_no_heading():
    text = "## Summary\nDone.\n## Statement\n```lean\ndef Goal : Prop :=\n  True\n```\n## Uses\nS1, S2"
    assert data(text, "formalizer") == {
        "summary": "Done.",
        "statement": "def Goal : Prop :=\n  True",
        "uses": ["S1", "S2"],
    }
    assert data("[@main] holds.", "writer") == {"summary": "[@main] holds."}


def test_typed_text_may_break_its_lines_anywhere_and_hold_tabs():
    reply = parse(role("researcher").reply, data("## Summary\nSo $a\nu$ is, by\neq (3),\n\tzero."))
    assert reply.summary.split() == ["So", "$a", "u$", "is,", "by", "eq", "(3),", "zero."]


@pytest.mark.parametrize("name", ROLES)
def test_every_field_is_in_the_form_that_a_role_is_given(name):
    text = form(role(name).reply).lower()
    for field, each in fields_of(role(name).reply).items():
        assert each.record or field.replace("_", " ") in text
        for inner in fields_of(each.record) if each.record else ():
            assert inner in text or inner in ("text", "proves", "refutes", "source")


LINES = st.sampled_from(
    [
        *RESEARCH.split("\n"),
        "## Claims",
        "## Proof",
        "## Mend",
        "## Drop",
        "## Verdict",
        "## Finding",
        "old: a",
        "# Proof",
        "\r",
        "\x0c",
    ]
)


@given(st.sampled_from(ROLES), st.lists(LINES | st.text(max_size=8), max_size=12))
def test_any_text_is_a_reply_or_a_refusal(name, lines):
    with suppress(Rejected):
        kind = role(name).reply
        assert isinstance(parse(kind, read(kind, "\n".join(lines)).data), kind)


WORDS = st.lists(
    st.sampled_from([r"$\neq$", "a", "*b*", "[@x]", "\n", "\n\n", "### Step", "$$", "- c"]), max_size=9
)


@given(st.lists(WORDS.map(lambda words: " ".join(["So", *words, "end."])), min_size=1, max_size=4))
def test_a_proofs_text_arrives_as_it_was_written(texts):
    document = "".join(f"## Proof of c{n}\n{text}\n" for n, text in enumerate(texts))
    assert [x["argument"] for x in data(document)["inferences"]] == texts


GRAVE = "kind: error\non: inference-2\nIt is false."


@pytest.mark.parametrize(
    "text",
    [
        f"## Finding\n{GRAVE}\n\nkind: minor\nA slip.",
        f"## Finding\nkind: minor\nA slip.\n\n{GRAVE}",
        f"## Finding 1\nkind: minor\nA slip.\n**Finding 2**\n{GRAVE}",
        f"## Finding (minor)\nA slip.\n\n{GRAVE}",
        f"## Blocking findings\n1. {GRAVE}",
        f"## Blocking finding\n{GRAVE}",
        f"## 1. Finding\n{GRAVE}",
        f"**Findings**\n{GRAVE}",
        "## Objections\non: inference-2\nkind: error\nIt is false.",
    ],
)
def test_a_finding_is_read_as_one_however_it_is_headed(text):
    found = data(f"I read it.\n\n{text}\n\n## Relation\nexact", "integration_verifier")["findings"]
    assert {"kind": "error", "on": "inference-2", "problem": "It is false."} in found


def test_a_proof_of_a_claim_with_no_name_is_of_nothing():
    assert data("## Claims\nIt is even.\n## Proof\nSo.")["inferences"] == [{"argument": "So."}]


def test_a_challenge_is_no_part_of_the_proof_above_it():
    found = data("## Proof of a\nSo.\n### Challenge on inference-1\nNo.", "adversary")
    assert found["challenges"] == [{"on": "inference-1", "problem": "No."}]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("## Findings\nNone.", 0),
        ("## Findings\nNo blocking findings.", 0),
        ("## Findings\nNo case covers $n = 0$.", 1),
        ("## Findings\nNone of the steps covers $n = 0$.", 1),
        ("\nFindings\n--------\nStep 2 is false.", 1),
        ("## Findings and rivals\nStep 2 is false.", 1),
        ("## Findings and rivals\nNone.", 0),
        ("## Findings: an error in the last step", 1),
        ("## Finding\nkind: minor\nA slip.\n\nkind: error (blocking)\nFalse.", 2),
        ("findings:\n  - kind: error\n    problem: False.", 1),
    ],
)
def test_findings_in_a_loose_form_are_not_lost(text, count):
    assert len(data(f"Hm.\n{text}\n## Relation\nexact", "integration_verifier").get("findings", ())) == count


def test_a_parked_claim_is_not_called_open_and_its_heading_is_listed(tmp_path):
    bench = Bench(tmp_path / "run.albilich")
    task = bench.take()
    assert "`## Conjecture`" in task.instructions and "`## Dead end`, `## Observation`" in task.instructions
    reply = "Ideas.\n\n## Conjecture guess\nAll is well.\n\n## Lemma needed\nSome is well."
    assert bench.run.submit(task.token, reply)["open"] == ["needed"]
