"""A run with a further question: each is told of, and steered, apart. In Chromium."""

import pytest
from web.chromium import steer

from albilich.cli.output import event_line
from albilich.cli.status import status_lines
from albilich.kernel import objects as o


@pytest.fixture
def extended(bench):
    bench.solved()
    bench.run.extend("Is $n^3 - n$ even too?")
    return bench


def test_a_grave_dialog_names_each_question_whose_outcome_changes(extended, watch, expect):
    page = watch(extended, "#/proof/middle")
    page.locator("aside").get_by_role("button", name="Retract").first.click()
    expect(page.locator("dialog .warning")).to_have_text(
        "The outcome of the problem goes from solved to open."
    )
    page.keyboard.press("Escape")
    page.locator("footer").get_by_role("button", name="Undo").click()
    expect(page.locator("dialog .warning")).to_have_text(
        "The outcome of Question 2 goes from open to withdrawn."
    )


def test_each_question_has_its_outcome_and_its_own_buttons(extended, watch, expect):
    page = watch(extended)
    first, second = "aside section[data-key=root]", "aside section[data-key=question-2]"
    expect(page.locator(first)).to_contain_text("Solved, informally verified")
    expect(page.locator(second)).to_contain_text("Not solved")
    expect(page.locator(f"{first} button")).to_have_text(["Hint", "Sign off", "Amend"])
    expect(page.locator(f"{second} button")).to_have_text(["Hint", "Sign off", "Undo"])
    expect(page.locator("aside")).to_contain_text("The problem: the proof, from the top")
    steer(page, second, "Sign off", "Ada")
    expect(page.locator(second)).to_contain_text("signed off by Ada")
    assert [x.on for x in extended.state.all(o.Signature)] == ["question-2"]


def test_a_route_that_solved_is_not_set_aside_and_a_revived_verdict_has_not_lapsed(extended, watch, expect):
    page = watch(extended, "#/routes")
    expect(page.locator("main h3")).to_have_text(["Routes that gave an answer 1", "Live routes"])
    retraction = extended.run.steer("retract", "middle")
    expect(page.locator("main")).to_contain_text("since lapsed")
    extended.run.steer("undo", retraction["id"])
    expect(page.locator("main h3").first).to_have_text("Routes that gave an answer 1")
    expect(page.locator("main")).not_to_contain_text("apsed")


def test_research_is_labelled_with_its_question(extended, watch, expect):
    task = extended.take("researcher")
    assert "route question-2," in event_line(extended.state, extended.state.tasks[task.id])
    assert "researcher on question-2," in "\n".join(status_lines(extended.run))
    expect(watch(extended, "#/tasks").locator("main tbody tr").first).to_contain_text("route: Question 2")
