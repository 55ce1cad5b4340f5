"""A person's counterexample enters as one, or its text is refused."""

import pytest
from audit.driver import pointing
from bench import claim, rejection
from contributing.project import Project

from albilich import AlbilichError
from albilich.kernel import objects as o
from albilich.kernel.status import withdrawn

LEMMA = "**Lemma.** $T(3) = 7$.\n\n*Proof.* Compute. ∎\n\n"
TEX = "\\begin{lemma}$T(3) = 7$.\\end{lemma}\n\\begin{proof}Compute.\\end{proof}\n\n"
TAKE = "Take $n = 3$.\n\n"
MAIN = f"**Counterexample to main.** {TAKE}"
SAID = {"kind": "counterexample", "on": "main"}


@pytest.fixture
def p(tmp_path):
    p = Project(tmp_path).read()
    p.run.add("**Proof of gap.** An odd $n$ is $2k-1$.")
    p.approve()
    assert p.outcome == "solved"
    return p


def against(p):
    return [x for x in p.state.all(o.Inference) if x.refutes and not withdrawn(p.state, x.id)]


@pytest.mark.parametrize(
    ("text", "more"),
    [
        (LEMMA + MAIN, {}),
        (MAIN + LEMMA, {}),
        (LEMMA.replace("∎", "") + MAIN, {}),
        ("I checked this again.\n\n" + MAIN, {}),
        ("I checked this again. " + MAIN, {}),
        ("# My remarks\n\n" + MAIN, {}),
        ("**Remark.** Oh.\n\n" + MAIN, {}),
        (f"{LEMMA}## A counterexample to `main`\n\n### Details\n\n{TAKE}", {}),
        (f"{LEMMA}- Refutation of [@main]: {TAKE}", {}),
        (f"**Counterexample to main.** It fails.\n\n*Proof.* {TAKE}", {"on": "main"}),
        (f"**Counterexample** (to main). It fails.\n\n*Proof.* {TAKE}", {}),
        (f"{TEX}\\paragraph{{Counterexample to main.}} {TAKE}", {}),
        (f"{TEX}\\section*{{Counterexample to \\ref{{main}}}}\n{TAKE}", {}),
        (f"\\begin{{proof}}[Counterexample to main]{TAKE}\\end{{proof}}", {}),
        (LEMMA + TAKE, SAID),
        (TAKE + LEMMA, SAID),
        (TEX + TAKE, SAID),
        (f"# Title\n\n{TAKE}", SAID),
        (MAIN + LEMMA, {"kind": "counterexample"}),
        ("It is odd.\n\n" + MAIN, {"kind": "proof", "on": "gap"}),
    ],
)
def test_it_enters_wherever_it_stands(p, text, more):
    p.run.add(text, **more)
    assert p.outcome == "open"
    p.read(pointing())
    [found] = against(p)
    assert (p.outcome, found.claim) == ("open", "main")
    assert "Take $n = 3$" in found.argument and "Compute" not in found.argument
    assert sum("T(3) = 7" in x.statement for x in p.state.all(o.Claim)) == ("T(3)" in text)
    p.replayed()


@pytest.mark.parametrize(("first", "more"), [(MAIN, {}), (TAKE, SAID)])
def test_each_goes_to_its_own_claim(p, first, more):
    p.run.add(first + "**Counterexample to gap.** Take $n = 5$.", **more)
    found = {x.claim: ("n = 3" in x.argument, "n = 5" in x.argument) for x in against(p)}
    assert found == {"main": (True, False), "gap": (False, True)}


@pytest.mark.parametrize(
    ("text", "more", "error"),
    [
        (LEMMA, SAID, "No part of this text"),
        (LEMMA + TAKE, {"kind": "counterexample"}, "No part of this text"),
        (f"{LEMMA}**Counterexample.** {TAKE}", {}, "about no claim"),
        (f"{LEMMA}**Counterexample to the big one.** {TAKE}", {}, "about no claim"),
        (f"{LEMMA}**Counterexample to mainn.** {TAKE}", {"on": "gap"}, "Is it 'main'"),
        pytest.param(MAIN + "It is so and so. " * 2500, {}, "too long", id="long"),
        pytest.param("Hello there.\n\n" + MAIN + "It is so and so. " * 2500, {}, "too long", id="unread"),
    ],
)
def test_or_the_text_is_refused(p, text, more, error):
    before = p.state.revision
    with pytest.raises(AlbilichError, match=error):
        p.run.add(text, **more)
    assert p.state.revision == before


def test_a_mention_is_none(p):
    p.run.add(
        "**Proof of main.** A counterexample to [@main] would be odd. So there is no\ncounterexample to main."
    )
    assert not against(p)


def test_it_counts_while_it_waits_for_a_reader(p):
    done = p.run.add(f"Let $n$ be odd.\n\n{LEMMA}{MAIN}So it fails, by [@closed].")
    [early] = against(p)
    assert not done["entered"] and early.id in done["warnings"][0]
    assert p.run.status()["outcome"] == p.run.check()["outcome"] == "open"
    assert "T(3) = 7" in early.argument and p.state.premises[early.id] == ("closed",)
    p.read(pointing())
    assert early not in against(p)
    p.run.submit(p.take("counterexample_validator").token, rejection("It is 6."))
    assert p.outcome == "solved"
    p.replayed()


def test_it_stays_if_the_rest_is_refused_after_the_reading(p):
    p.run.add(f"Hello there.\n\n**Definition.** The notation of this earlier problem. It is so.\n\n{MAIN}")
    p.read(pointing())
    assert p.run.status()["contributions"][-1]["left_out"]
    assert (p.outcome, len(against(p))) == ("open", 1)


@pytest.mark.parametrize(
    "text",
    [
        f"## Counterexamples to main\n\n{TAKE}",
        f"**Counterexamples to main.** {TAKE}",
        f"\\begin{{example}}[Counterexample to main] {TAKE}\\end{{example}}",
        f"**Example (Counterexample to main).** {TAKE}",
        f"**Remark (a counterexample to [@main]).** {TAKE}",
        f"**Counterexample to [@main] and [@gap].** {TAKE}",
        f"**Theorem (Disproof of main).** {TAKE}",
        "Here $n = 3$ is a counter-example to the claim `main`.",
        "The case $n = 3$ refutes \\ref{main}.",
    ],
)
@pytest.mark.parametrize("kind", [None, "note", "draft"])
def test_one_that_is_spoken_of_is_filed_or_warned_of(p, text, kind):
    warnings = " ".join(p.run.add(text, kind=kind)["warnings"])
    for id in (id for id in ("main", "gap") if id in text):
        assert (id in {x.claim for x in against(p)}) != (f"no refutation of {id} is filed" in warnings)
    assert "closed" not in warnings


@pytest.mark.parametrize(
    "text",
    [
        f"## Counterexamples to main\n\n{TAKE}",
        f"**Example (Counterexample to main).** {TAKE}",
        f"\\begin{{example}}[Counterexample to main] {TAKE}\\end{{example}}",
    ],
)
def test_a_plural_or_an_examples_title_files_one(p, text):
    assert not p.run.add(text)["warnings"]
    assert (p.outcome, [x.claim for x in against(p)]) == ("open", ["main"])


@pytest.mark.parametrize("apart", [False, True])
def test_nothing_is_solved_while_the_proof_of_its_premise_is_unread(p, apart):
    p.add(claims=[claim("aux")])
    counter = f"{MAIN}It fails by [@aux].\n\n"
    if apart:
        p.run.add(counter)
        p.approve()
        assert p.outcome == "solved"
    assert not p.run.add(f"Let $n$ be odd.\n\n{counter * (not apart)}**Proof of [@aux].** So. ∎\n\n{LEMMA}")[
        "entered"
    ]
    assert not p.approve("strict_verifier", "counterexample_validator")
    p.accept(*(x.id for x in against(p) if x.id not in p.state.acceptors))
    assert p.outcome == "open"
    p.read(pointing())
    assert p.outcome == "open"
    assert sum(not withdrawn(p.state, x.id) for x in p.state.arguments["aux"]) == 1
    p.replayed()
