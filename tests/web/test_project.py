"""Living in a project from the page: amending, extending, adding, exploring and signing. In Chromium."""

from bench import PROBLEM, claim, proof, route
from web.chromium import node, steer

from albilich.kernel import objects as o


def test_a_solved_problem_is_extended_signed_and_amended(bench, watch, expect):
    bench.solved()
    page = watch(bench)
    steer(page, "aside", "Further question", "Is $n^3 - n$ even too?")
    expect(node(page, "question-2")).to_contain_class("root")
    expect(node(page, "root")).to_contain_class("verified")
    bench.send(
        bench.take("researcher"),
        claims=[claim("cubes")],
        inferences=[proof("cubes")],
        routes=[route("cubes")],
    )
    bench.approve()
    expect(page.locator('.edge[data-ends="question-2 cubes"]')).to_contain_class("accepted")

    node(page, "root").press("Enter")
    expect(page.locator("aside h2").first).to_have_text("The problem")
    steer(page, "aside", "Sign off", "Ada")
    expect(page.locator("aside")).to_contain_text("signed off by Ada")
    page.locator("aside").get_by_role("button", name="Amend").click()
    expect(page.locator("dialog textarea")).to_have_value(PROBLEM)
    amended = {
        "name": "new.md",
        "mimeType": "text/plain",
        "buffer": "Is $n^2 + n$ \\odd, Poincaré?".encode("cp1252"),
    }
    page.get_by_label("Take the text from a file").set_input_files(amended)
    expect(page.locator("dialog .preview")).to_contain_text("Question 2 goes from solved to open.")
    page.locator("dialog [name=send]").click()
    expect(page.locator("aside blockquote").first).to_contain_text("Poincaré?")
    expect(page.locator("aside")).not_to_contain_text("signed off by Ada")
    assert bench.outcome == "open"


def test_the_reading_of_a_new_problem_is_shown(make, watch, expect):
    page = watch(make(r"Is $\Sel(E)$ finite, as in \cite{tate}?"))
    expect(page.locator("aside .warning p")).to_contain_text([r"does not define: \Sel", "[tate]"])


def test_a_persons_proof_is_added_and_credited(bench, watch, expect):
    bench.add(claims=[claim("main")], routes=[route("main")])
    page = watch(bench, "#/proof/main")
    page.locator("aside").get_by_role("button", name="Add your own").click()
    page.locator("dialog [name=by]").fill("Ada")
    page.locator("dialog textarea").fill("One of $n$ and $n + 1$ is even.")
    page.locator("dialog [name=send]").click()
    expect(page.locator("dialog")).to_contain_text("credited to Ada")
    page.get_by_role("button", name="Close").click()
    expect(node(page, "main")).to_contain_class("review")
    steer(page, "aside", "Sign off", "Bo")
    expect(page.locator("aside .card")).to_contain_text("Bo")
    page.get_by_text("← Summary").click()
    expect(page.locator("aside")).to_contain_text("An addition by Ada")
    expect(page.locator("aside [data-key=yours]")).to_contain_text(": 1 proof.")


def test_an_exploration_shows_its_conjectures_and_the_notebook_its_entries(bench, watch, expect):
    bench.add(notes=[{"kind": "obstacle", "text": "Parity is hard."}])
    page = watch(bench, "#/notebook")
    expect(page.locator("main")).to_contain_text("Parity is hard.")
    steer(page, "aside", "Explore", "What of cubes?")
    page.get_by_role("link", name="Explored").click()
    expect(page.locator("main")).to_contain_text("The explorer has not reported yet.")
    bench.run.submit(
        bench.take("explorer").token, "So.\n\n## Conjecture cubes\nevidence: Small cases.\nCubes too."
    )
    page.locator("main").get_by_role("link", name="cubes").click()
    expect(page.locator("aside .statement")).to_have_text("Cubes too.")
    assert [x.text for x in bench.state.all(o.Exploration)] == ["What of cubes?"]
