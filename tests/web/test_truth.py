"""What the page says is so, and it shows what the reader came for. In Chromium."""

import re

import pytest
from audit.driver import Audit, lemma, tex
from bench import claim, proof, refutation, rejection, route, source
from planning.test_blockers import tangled
from reports import samples
from web.chromium import node, steer


def section(page, title):
    return page.locator(f'aside section[data-key="{title}"]')


def test_a_direction_is_in_force_only_until_it_is_undone_or_overridden(bench, watch, expect):
    for action, text in [("pause", ""), ("resume", ""), ("stop", ""), ("budget", "3M"), ("budget", "4M")]:
        bench.run.steer(action, text=text)
    page = watch(bench, "#/advice")
    page.locator(".card", has_text="Stop").get_by_role("button", name="Undo").click()
    expect(page.locator("dialog .card")).to_contain_text("Stop")
    page.locator("dialog [name=send]").click()
    standings = ["in force", "in force", "overridden", "undone", "in force", "overridden"]
    expect(page.locator("main .card .mark")).to_have_text(standings)
    assert not bench.state.paused


def test_a_hint_names_the_task_that_got_it_and_not_one_that_had_its_words(bench, watch, expect):
    bench.add(claims=[claim("this"), claim("that")])
    bench.run.steer("hint", "this", "even")
    page = watch(bench)
    assert "even" in bench.force(target="that", duty="prove").packet
    expect(page.locator("aside")).to_contain_text("Working now")
    expect(page.locator("footer")).to_contain_text("No task has been given it yet")
    task = bench.force(target="this", duty="prove")
    expect(page.locator("footer")).to_contain_text(f"first given to {task.id}")


def test_a_budget_needs_its_unit_and_the_percentage_is_of_the_nearest_limit(bench, watch, expect):
    bench.chain("main")
    page = watch(bench)
    steer(page, ".top", "Budget", "20")
    expect(page.locator("dialog")).to_contain_text("20 of what?")
    for text, said in [
        ("tasks=0", "It must be a whole number of at least 1."),
        ("tasks=1.5", "cannot be 1.5"),
    ]:
        page.locator("dialog textarea").fill(text)
        page.locator("dialog [name=send]").click()
        expect(page.locator("dialog .trouble")).to_contain_text(said)
    page.locator("dialog textarea").fill("tasks=4")
    page.locator("dialog [name=send]").click()
    expect(page.locator(".spent")).to_contain_text("25% of the tasks allowed")
    assert bench.state.settings["max_tokens"] == 2_000_000


def test_a_run_at_rest_says_why_and_what_would_set_it_going(make, watch, expect):
    bench = make(max_tasks=1)
    bench.chain("main")
    page = watch(bench)
    now = page.locator(".activity")
    expect(now).to_contain_text("The budget ran out: the limit on tasks")
    steer(page, ".activity", "Raise the budget", "tasks=9")
    expect(now).to_contain_text("no model has been started on it. To start it: albilich solve run-0.albilich")
    steer(page, ".top", "Pause")
    expect(now).to_contain_text("The user paused the run.")
    steer(page, ".top", "Resume")
    expect(now).to_contain_text("Nothing is at work. There is work to do")


def test_a_grave_step_shows_what_will_fall_and_its_reason_stays_in_sight(bench, watch, expect):
    bench.solved()
    page, revision = watch(bench, "#/proof/middle"), bench.state.revision
    page.locator("aside").get_by_role("button", name="Retract").first.click()
    expect(page.locator("dialog .statement")).to_have_text("The statement of middle.")
    expect(page.locator("dialog .changes a")).to_have_text(["main", "middle"])
    expect(page.locator("dialog")).to_contain_text("from solved to open")
    assert bench.state.revision == revision
    page.locator("dialog textarea").fill("It divides by zero.")
    page.locator("dialog [name=send]").click()
    expect(page.locator("aside").get_by_text("It divides by zero.").first).to_be_visible()
    page.get_by_text("← Summary").click()
    expect(page.locator("aside")).to_contain_text("It divides by zero.")
    page.locator("footer").get_by_role("button", name="Undo").click()
    expect(page.locator("dialog")).to_contain_text("from open to solved")
    page.locator("dialog [name=send]").click()
    expect(page.locator(".outcome")).to_contain_text("Solved")


def test_the_blockers_are_what_the_route_lacks(bench, watch, expect):
    doomed = tangled(bench)
    page = watch(bench)
    expect(section(page, "What blocks the rest").locator("h4")).to_have_text(["bare", "doomed", "hen"])
    expect(section(page, "Open, and needed by no route")).to_contain_text("stray-0")
    page.get_by_role("link", name="Routes").click()
    expect(page.locator("main .lacks a")).to_have_text([*bench.run.status()["blockers"]])
    page.locator("main .lacks").get_by_text("doomed").click()
    expect(page.locator(f"[data-key={doomed}] > summary .mark.bad")).to_have_text("rests on a refuted claim")


def test_a_proof_from_a_refuted_lemma_is_not_green(bench, watch, expect):
    inferences = [proof("main", "lemma"), refutation("lemma")]
    bench.accept(*bench.add(claims=[claim("main"), claim("lemma")], inferences=inferences))
    page = watch(bench)
    expect(page.locator('.edge[data-ends="main lemma"]')).to_contain_class("failed")
    expect(node(page, "main")).to_contain_class("ready")


def test_an_audit_has_the_papers_text_with_its_findings_in_the_margin(tmp_path, watch, expect):
    body = (
        "We study parity.\n\\begin{equation}\\label{one} 1 = 1. \\end{equation}\n\n"
        + lemma("sound", "One is odd.", r"It is not even, by \eqref{one}.")
        + lemma(
            "wrong",
            r"Two is odd: $2 \nmid 2$.",
            "It follows one.\n\nSo it is $1 + 0$ in all.\n\nWe are done.",
        )
        + lemma("thin", "Three is odd.", "This is clear.")
        + lemma("hen", "Five is odd.", r"By Lemma~\ref{egg}.")
        + lemma("egg", "Seven is odd.", r"By Lemma~\ref{hen}.")
        + lemma("top", "Nine is odd.", r"By Lemma~\ref{wrong}.", "theorem")
    )
    error = rejection("That sum is one.", "error")
    error["findings"][0]["where"] = "So it is $1 + 0$ in all."
    audit = Audit(tmp_path, tex(body)).start()
    audit.work({("strict_verifier", "wrong"): error, ("strict_verifier", "thin"): rejection("Why?")})
    page = watch(audit)
    verdicts = ["verified", "error", "gap", "circular", "circular", "blocked"]
    expect(page.locator(".row.stated .verdict .mark")).to_have_text(verdicts)
    expect(page.locator(".row.stated").nth(1)).to_contain_text("Lemma 2. Two is odd")
    expect(page.locator(".row.faulty", has_text="That sum is one.").locator(".words")).to_contain_text(
        "So it is"
    )
    expect(page.locator(".row.faulty .words").last).to_contain_text("By Lemma 4.")
    expect(page.locator(".row").first).to_contain_text("We study parity.")
    expect(page.locator("main")).to_contain_text("It is not even, by (1).")
    expect(page.locator("footer")).not_to_contain_text("direction")
    page.get_by_role("link", name="Proof", exact=True).click()
    for number, (id, verdict) in enumerate(
        zip(["sound", "wrong", "thin", "hen", "egg"], verdicts, strict=False), 1
    ):
        expect(node(page, id)).to_contain_class(verdict)
        expect(node(page, id)).to_contain_text(f"Lemma {number}")
    expect(page.locator(".legend")).not_to_contain_text("ready for work")
    node(page, "wrong").press("Enter")
    expect(page.locator("aside h2")).to_contain_text("Lemma 2")
    expect(page.locator("aside")).not_to_contain_text("Note by the harness")
    page.get_by_role("link", name="Advice and steering").click()
    expect(page.locator("main")).to_contain_text("You have given none.")


def test_a_lemma_of_a_large_graph_is_shown_among_its_neighbours(bench, watch, expect):
    ids = [f"lemma-{n}" for n in range(120)]
    inferences = [proof(id, *ids[3 * n + 1 : 3 * n + 4]) for n, id in enumerate(ids)]
    bench.add(claims=[*map(claim, ids)], inferences=inferences, routes=[route(ids[0])])
    page = watch(bench)
    page.get_by_role("button", name="Fit").click()
    node(page, "lemma-5").click()
    expect(page.locator(".canvas .node")).to_have_count(5)
    for id in ("lemma-1", "lemma-5", "lemma-16", "lemma-17", "lemma-18"):
        expect(node(page, id)).to_contain_text(f"The statement of {id}.")
        expect(node(page, id)).to_be_in_viewport(ratio=0.99)
        assert node(page, id).bounding_box()["width"] > 180
    page.get_by_label("Neighbours only").uncheck()
    expect(page.locator(".canvas .node")).to_have_count(121)
    expect(page.locator(".edge.near")).to_have_count(4)
    expect(page.locator(".node.near")).to_have_count(4)
    expect(node(page, "lemma-5")).to_be_in_viewport()


def test_the_address_keeps_the_view_and_back_undoes_a_move_in_time(bench, watch, visit, expect):
    bench.solved()
    page = watch(bench)
    page.get_by_label("Switch between light and dark").click()
    page.get_by_label("Search the run").fill("middle")
    page.get_by_label("Spine only").check()
    for revision in ("4", "2"):
        page.get_by_label("Revision").fill(revision)
        expect(page.locator(".moment")).to_contain_text(f"Revision {revision} of")
    node(page, "deep").press("Enter")
    expect(page.locator("aside h2")).to_contain_text("deep")
    page.reload()
    for each in (page, visit(page.url)):
        expect(each.locator(".moment")).to_contain_text("Revision 2 of")
        expect(each.locator("aside h2")).to_contain_text("deep")
        expect(each.get_by_label("Search the run")).to_have_value("middle")
        expect(each.get_by_label("Spine only")).to_be_checked()
        expect(each.locator("body")).to_have_css("background-color", "rgb(22, 24, 29)")
    page.go_back()
    page.go_back()
    expect(page.locator(".moment")).to_contain_text("Revision 4 of")
    page.go_back()
    expect(page.locator(".outcome")).to_contain_text("Solved")


@pytest.mark.parametrize("address", ["#/nowhere", "#/proof?at=-3", "#/proof?at=soon&constructor=1"])
def test_a_broken_address_leads_to_the_first_page(bench, watch, expect, address):
    page = watch(bench, address)
    expect(page.locator("footer .trouble")).to_have_text(
        "That address leads nowhere, so this is the first page."
    )


def test_search_folds_accents_and_finds_sources_and_definitions(bench, watch, expect):
    bench.add(
        claims=[claim("first", statement="A bound of Erdős."), claim("second", statement=r"By M\"{o}bius.")],
        definitions=[{"id": "good", "text": "A *good* set is one of Sidon."}],
        sources=[source("book") | {"statement": r"A theorem of Szemer\'edi."}],
    )
    page = watch(bench)
    for words, id in [("Erdos", "first"), ("Möbius", "second"), ("sidon", "good"), ("Szemerédi", "book")]:
        page.get_by_label("Search the run").fill(words)
        expect(page.locator("aside .card h4")).to_have_text([re.compile(id)])
    page.get_by_label("Search the run").fill('"*')
    expect(page.locator("aside")).to_have_text("Nothing in the run has these words.")


def test_a_narrow_window_has_room_for_the_graph(make, watch):
    bench = make(samples.PROBLEM)
    samples.unsolved(bench)
    page = watch(bench, width=640)
    assert page.locator(".legend").evaluate("x => x.scrollWidth <= x.clientWidth")
    assert page.locator(".canvas").bounding_box()["height"] > 280
    assert page.evaluate("document.documentElement.scrollWidth") <= 640


def test_each_draft_is_kept_until_it_is_sent(bench, watch, expect):
    bench.chain("main")
    page = watch(bench, "#/proof/main")
    drafts = [(".top", "Hint", "Try $n^2$."), ("aside", "Hint", "Another."), (".top", "Assume", "A third.")]
    for where, action, text in drafts:
        page.locator(where).get_by_role("button", name=action).click()
        expect(page.locator("dialog textarea")).to_be_focused()
        expect(page.locator("dialog textarea")).to_have_value("")
        page.keyboard.type(text)
        page.keyboard.press("Escape")
    page.reload()
    page.locator(".top").get_by_role("button", name="Hint").click()
    expect(page.locator("dialog textarea")).to_have_value("Try $n^2$.")
    expect(page.locator("dialog .preview math")).to_be_visible()
    page.locator("dialog [name=send]").click()
    expect(page.locator("dialog")).to_be_hidden()
    page.locator(".top").get_by_role("button", name="Hint").click()
    expect(page.locator("dialog textarea")).to_be_focused()
    expect(page.locator("dialog textarea")).to_have_value("")


def test_a_running_job_shows_its_output_and_can_be_stopped(bench, watch, expect):
    task, code = bench.force(duty="setup"), "import time\nprint('so far', 6 * 7, flush=True)\ntime.sleep(200)"
    bench.run.call(
        task.token, "cas_start", {"backend": "sympy", "question": "Q?", "scope": "All", "code": code}
    )
    page = watch(bench)
    expect(page.locator("aside .saying")).to_have_text("so far 42")
    expect(page.locator("aside .step").first).to_contain_text("cas_start")
    steer(page, "aside", "Cancel")
    expect(page.locator("aside .saying")).to_have_count(0)
    assert bench.run.job("cas-1")["state"] == "cancelled"
