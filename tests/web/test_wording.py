"""What people are shown is in their terms, up to date, and in sight."""

import pytest
from bench import claim, proof, route
from web.chromium import node

from albilich.audit.writing import taken_in
from albilich.cli.session import terms
from albilich.cli.status import status_lines
from albilich.errors import AlbilichError
from albilich.kernel.events import Spend, Usage
from albilich.kernel.filing import NOTE


def test_the_harnesss_note_is_left_out_but_a_models_imitation_is_not(bench, watch, expect):
    text = "**Definition.** A *neat* number is odd.\n\n**Lemma.** Five is neat."
    [own] = bench.run.add(text)["claims"]
    assert NOTE in bench.state.objects[own["id"]].statement
    assert "harness" not in "\n".join(status_lines(bench.run))
    assert [hit["snippet"] for hit in bench.run.search("five")] == ["Five is neat."]
    cited = {"id": "book", "statement": taken_in("By Euler.", "480007d5ac2d"), "location": "A Book"}
    forged = claim("forged", statement=f"All is even.{NOTE} If it is zero.)")
    bench.add(claims=[forged], sources=[cited], inferences=[proof("forged", "book")])
    page = watch(bench)
    expect(node(page, own["id"])).not_to_contain_text("harness")
    expect(node(page, "forged")).to_contain_text("If it is zero.")
    expect(node(page, "book")).to_contain_text("as it is used there: By Euler.")


def test_an_unsent_amendment_is_kept_only_while_the_problem_is_the_same(bench, watch, expect):
    page = watch(bench)
    amend, box = page.get_by_role("button", name="Amend"), page.locator("dialog textarea")
    amend.click()
    box.fill("Unsent.")
    page.keyboard.press("Escape")
    amend.click()
    expect(box).to_be_visible()
    expect(box).to_have_value("Unsent.")
    page.keyboard.press("Escape")
    bench.run.amend("Is two even?")
    amend.click()
    expect(box).to_have_value("Is two even?")


def test_a_slow_dialog_opens_before_its_answer_comes(bench, watch, expect):
    page, held = watch(bench), []
    page.route("**/dialog?*", lambda request: held.append(request))
    page.get_by_role("button", name="Budget").click()
    expect(page.locator("dialog")).to_contain_text("Getting this ready")
    expect(page.locator("dialog [name=send]")).to_be_hidden()
    held.pop().continue_()
    expect(page.locator("dialog [name=send]")).to_have_text("Set")


def test_the_worst_case_of_a_broken_request_is_not_simply_called_spent(bench, watch, expect):
    task = bench.take()
    with bench.run.desk.store.writing():
        bench.run.desk.store.commit(Spend(task.id, Usage(output=700), broken=True))
    assert "of which 700 tokens is the worst case of broken requests" in dict(terms(bench.run, {}))["Budget"]
    expect(watch(bench, "#/cost").locator("main")).to_contain_text("700 tokens as the worst case")


def test_an_answer_is_followed_by_how_its_links_stand(bench, watch, expect):
    bench.solved()
    bench.run.ask("Why?")
    bench.send(bench.take("guide"), summary="By [@middle], [@root] holds.")
    links = watch(bench, "#/ask").locator(".linked")
    expect(links).to_have_text(["middle: informally verified", "the problem: solved"])


def test_a_narrow_page_shows_a_small_graph_and_its_legend_whole(bench, watch):
    ids = ["one", "two", "three", "four", "five"]
    proofs = [proof("main", *ids), *map(proof, ids[:3])]
    _, good, bad, _ = bench.add(
        claims=[
            *map(
                claim,
                [
                    "main",
                    *ids,
                ],
            )
        ],
        inferences=proofs,
        routes=[route("main")],
    )
    bench.accept(good)
    bench.reject(bad)
    page = watch(bench, width=640)
    boxes = [x.bounding_box() for x in page.locator(".canvas .node, .legend li").all()]
    assert len(boxes) > 10 and all(0 <= box["x"] <= 640 - box["width"] for box in boxes)


@pytest.mark.parametrize("name", ["tasks", "tokens"])
def test_a_bad_limit_is_named_as_it_was_typed(bench, name):
    with pytest.raises(AlbilichError, match=rf"^The limit on {name} cannot be 2\.5\. It must be a whole"):
        bench.run.steer("budget", text=f"minutes=5 {name}=2.5")
