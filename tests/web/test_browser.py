"""The dashboard in a real Chromium. Every test also fails on a console error or a request to elsewhere."""

import pytest
from bench import claim
from reports import samples
from web.chromium import node, steer

from albilich.kernel import objects as o


def test_a_live_run_is_solved_and_a_challenge_withdraws_it(bench, watch, expect):
    page = watch(bench)
    expect(page.locator(".outcome")).to_have_text("Not solved")
    bench.chain("main", "middle", "deep")
    expect(node(page, "deep")).to_contain_class("review")
    bench.approve()
    expect(page.locator(".outcome")).to_have_text("Solved, informally verified")
    solved = bench.state.revision

    node(page, "middle").click()
    expect(page.locator("aside")).to_contain_text("It follows for middle, by deep.")
    steer(page, "aside", "Challenge", "Why $n^2$?")
    expect(page.locator(".outcome")).to_have_text("Not solved")
    expect(node(page, "middle")).to_contain_class("challenged")
    expect(page.locator("aside .card math")).to_have_count(1)
    expect(page.locator("footer")).to_contain_text("until a verifier rules on it")
    assert bench.outcome == "open"

    page.get_by_label("Revision").fill(str(solved))
    expect(page.locator(".outcome")).to_have_text("Solved, informally verified")
    expect(page.locator("[data-action]")).to_have_count(0)
    page.get_by_text("Back to now").click()
    expect(page.locator(".outcome")).to_have_text("Not solved")


def test_every_direction_reaches_the_log(make, watch, expect):
    bench = make(samples.PROBLEM)
    samples.unsolved(bench)
    page = watch(bench)
    directions = [
        ("no-large", "Hint", "Sieve."),
        ("no-large", "Focus", None),
        ("no-large", "Pause", None),
        ("no-large", "Resume", None),
        ("korselt", "Grant", None),
        ("squarefree", "Retract", None),
        (None, "Assume", "It is odd."),
        (None, "Budget", "5M"),
        (None, "Stop", None),
    ]
    for target, action, text in directions:
        if target:
            page.goto(page.url.split("#")[0] + f"#/proof/{target}")
            expect(page.locator("aside h2")).to_contain_text(target)
        steer(page, "aside" if target else ".top", action, text)
        expect(page.locator("dialog")).to_be_hidden()
    state = bench.state
    assert [(x.action, x.on) for x in state.all(o.Steering)[1:]] == [
        *((action, "no-large") for action in ("hint", "focus", "pause", "resume")),
        ("grant", "korselt"),
        ("retract", "inference-2"),
        ("grant", "given-2"),
        ("stop", "root"),
    ]
    assert state.settings["max_tokens"] == 5_000_000
    expect(page.locator("aside h2")).to_contain_text("squarefree")
    page.get_by_role("link", name="Advice and steering").click()
    expect(page.locator(".effect")).to_have_count(len(directions))


def test_a_refused_direction_keeps_its_text_and_says_why(bench, watch, expect):
    page = watch(bench)
    steer(page, ".top", "Budget", "plenty")
    expect(page.locator("dialog")).to_contain_text("'plenty' is not an amount")
    expect(page.locator("dialog textarea")).to_have_value("plenty")


def test_an_update_keeps_the_readers_place(bench, watch, expect):
    samples.argued(bench, *(f"Step {n}." for n in range(60)))
    page = watch(bench, "#/proof/main")
    review = page.locator("[data-key=review-1]")
    review.locator("summary").click()
    page.get_by_label("Zoom in").click()
    page.mouse.move(60, 200)
    page.mouse.down()
    page.mouse.move(120, 240)
    page.mouse.up()
    page.locator(".top").get_by_text("Hint").click()
    page.locator("dialog textarea").fill("A draft")
    before = review.bounding_box(), node(page, "main").bounding_box()
    assert page.locator("aside").evaluate("side => side.scrollTop") > 500

    bench.add(claims=[claim("new"), claim("newer")])
    expect(node(page, "newer")).to_be_attached()
    assert review.bounding_box() == before[0]
    assert node(page, "main").bounding_box() == pytest.approx(before[1], abs=1)
    expect(review).to_have_attribute("open", "")
    expect(page.locator("dialog textarea")).to_be_focused()
    expect(page.locator("dialog textarea")).to_have_value("A draft")


def test_the_keyboard_searches_opens_pans_and_filters(bench, watch, expect):
    samples.large(bench, 60)
    page = watch(bench)
    page.keyboard.press("/")
    page.keyboard.type("lemma-58")
    expect(page.locator(".canvas .node:not(.dim)")).to_have_count(1)
    expect(node(page, "lemma-58")).to_be_in_viewport()
    node(page, "lemma-58").press("Enter")
    expect(page.locator("aside h2")).to_have_text("claim lemma-58")
    expect(page.locator("aside")).to_be_focused()
    before = node(page, "lemma-58").bounding_box()
    page.locator(".canvas").press("ArrowLeft")
    assert node(page, "lemma-58").bounding_box()["x"] == pytest.approx(before["x"] + 80)
    page.keyboard.press("+")
    assert node(page, "lemma-58").bounding_box()["width"] > before["width"]
    page.get_by_label("Fold proved").press("Space")
    expect(node(page, "lemma-58")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_contain_text("Claims that match")


def test_no_script_runs_from_model_text(make, watch, expect, tmp_path):
    attack = "\n\n".join(samples.ATTACKS)
    bench = make(attack)
    source = {"id": "book", "statement": attack, "location": attack}
    notes = [{"kind": "dead_end", "text": attack}]
    bench.add(worker=samples.ATTACKS[1], summary=attack, sources=[source], notes=notes)
    samples.argued(bench, attack, "[@book]", statement=attack)
    bench.run.steer("challenge", "main", attack)
    page = watch(bench)
    forged = "img, script:not([src='page.js']), a[href^=javascript], :is(h1, h2, h3, h4):has-text('forged')"
    for address in ("proof/main", "routes/root", "objections/book", "advice/note-1", "tasks/task-1"):
        page.goto(page.url.split("#")[0] + f"#/{address}")
        expect(page.locator("[aria-current]")).to_have_attribute("href", f"#/{address.split('/')[0]}")
        expect(page.locator("aside")).to_contain_text(samples.ATTACKS[0])
        expect(page.locator(forged)).to_have_count(0)
    assert page.evaluate("window.attacked") is None
    (tmp_path / "report.html").write_bytes(bench.run.report("html"))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("main")).to_contain_text(samples.ATTACKS[0])
    expect(page.locator(forged)).to_have_count(0)


def test_a_replay_is_labelled_the_theme_switches_and_a_report_downloads(make, watch, expect):
    page = watch(make(replay=True))
    expect(page.locator(".outcome")).to_have_text("Not solved (replay)")
    page.get_by_label("Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 29)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert download.value.path().read_text().startswith("# Report on run-0 (replay)")
    assert download.value.suggested_filename == "run-0.report.md"
