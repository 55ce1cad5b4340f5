"""A person's argument outlives a grant that it never named."""

import pytest
from audit.driver import lemma, tex
from bench import PROBLEM, approval
from contributing.project import Project

from albilich.kernel import objects as o
from albilich.kernel.status import fallen

GIVEN = f"{PROBLEM}\n\nGiven:\n\n- Fact one.\n- Every integer is even or od.\n"
MENDED = GIVEN.replace("od.", "odd.")
COUNTER = "**Counterexample to [@deep].** Take n=3."


@pytest.fixture
def p(tmp_path):
    p = Project(tmp_path, tex(lemma("small", "It is small.", "Clear.")), GIVEN).read(approval)
    p.solved()
    return p


def against(p):
    return [x.id for x in p.state.all(o.Inference) if x.refutes and not fallen(p.state, x.id)]


def reject_the_grant(p):
    p.run.steer("challenge", "given-2", "It is false.")
    p.reject("given-2")


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda p: p.run.amend(MENDED), ("given-1", "given-3")),
        (lambda p: p.run.amend(PROBLEM), ()),
        (lambda p: p.run.steer("retract", "given-2"), ("given-1",)),
        (reject_the_grant, ("given-1",)),
    ],
)
def test_it_is_filed_again_with_the_grants_that_hold(p, change, left):
    p.run.add(COUNTER)
    change(p)
    [copy] = against(p)
    assert p.state.sources[copy] == left
    assert p.run.add(COUNTER + "\n\n**Remark.** Hello.")["claims"][0]["arguments"][0]["id"] == copy
    p.approve()
    assert (p.outcome, p.status("small"), against(p)) == ("open", "informally_verified", [copy])
    p.replayed()


def test_an_undoing_brings_back_the_first_with_its_reviews(p):
    done = p.run.amend(MENDED)
    assert len(done["refiled"]) == 1 and not done["fallen"]
    p.run.steer("undo", done["id"])
    assert (p.outcome, p.status("small")) == ("solved", "informally_verified")
    assert not p.approve("strict_verifier")
    assert p.run.amend(MENDED)["refiled"]
    p.replayed()


def test_one_that_came_under_an_amendment_outlives_its_undoing(p):
    amendment = p.run.amend(MENDED)["id"]
    p.run.add(COUNTER)
    assert p.state.sources[against(p)[0]] == ("given-1", "given-3")
    done = p.run.steer("undo", amendment)
    assert (p.outcome, done["refiled"]) == ("open", against(p))
    p.replayed()


@pytest.mark.parametrize("end", [lambda p, id: p.reject(id), lambda p, id: p.run.steer("retract", id)])
def test_a_copy_that_fell_does_not_come_back(p, end):
    p.run.add(COUNTER)
    p.run.amend(MENDED)
    end(p, *against(p))
    p.run.steer("hint", text="Go on.")
    assert not against(p)


def test_what_named_the_source_falls_and_is_named(p):
    assumption = p.run.steer("assume", text="GRH holds.")["id"]
    for source, change in (
        ("given-3", lambda: p.run.steer("undo", assumption)),
        ("given-2", lambda: p.run.amend(MENDED)),
    ):
        p.run.add(text := f"{COUNTER} Use [@{source}].")
        [own], done = against(p), change()
        assert done["fallen"] == [own] and f"fall with it: the refutation {own} of deep" in done["effect"]
        assert "does not count" in p.run.add(text)["warnings"][0]
