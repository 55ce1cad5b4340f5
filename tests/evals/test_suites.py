"""Reading suites and drawing samples."""

import json

import pytest

from albilich.errors import AlbilichError
from albilich.evals.arms import parse_arms
from albilich.evals.sampling import draw, eligible
from albilich.evals.suites import Item, read_suite


def jsonl(tmp_path, *records, encoding="utf-8"):
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    (tmp_path / "suite.jsonl").write_text("\r\n".join(lines), encoding)
    return tmp_path / "suite.jsonl"


def test_a_folder_loses_its_links_and_keeps_its_mathematics(tmp_path):
    (tmp_path / "README.md").write_text("About the suite.")
    (tmp_path / "flow.txt").write_text("Source: the vertex 1\nWhat is the flow?")
    (tmp_path / "a.1.md").write_text(
        "**Source:** https://example.org/paper.pdf\n\nAs in (arXiv:2101.01234v2), how many?"
    )
    (tmp_path / "a.1.answer.json").write_text('{"answer": 0.10, "source": "arxiv.org/abs/2101.01234v1"}')
    links = ("arxiv.org/abs/2101.01234v1", "https://example.org/paper.pdf")
    assert read_suite(tmp_path) == [
        Item("a.1", "As in ((withheld)), how many?", "0.10", links),
        Item("flow", "Source: the vertex 1\nWhat is the flow?"),
    ]
    (tmp_path / "b.answer.json").write_text("{}")
    with pytest.raises(AlbilichError, match=r"b\.answer\.json has no problem file"):
        read_suite(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_realmath_gives_only_its_question(tmp_path, encoding):
    record = {"paper_link": "L", "theorem": "It is 0.", "question": "What?", "answer": 0, "context": "0"}
    assert read_suite(jsonl(tmp_path, "", record, encoding=encoding)) == [
        Item("line-2", "What?", "0", ("L",))
    ]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "holds no problems"),
        ([{"question": "A", "answer": "\frac12"}], "form feed"),
        ([{"question": "A"}, "{"], "line 2 is not one JSON object"),
        ([{"theorem": "A"}], "line 1 has no `question`"),
        ([{"question": "A", "answer": [1]}], "`answer` must be a text"),
        ([{"question": "A"}, {"question": " A"}], "line-2 asks the same question as line-1"),
        ([{"problem": "A", "proof": "B", "label": "5/7"}], "must be correct or incorrect"),
        ([{"problem": "A", "label": "correct"}], "no `proof`"),
        ([{"problem": "A", "proof": "B"}], "no `label`"),
        ([{"question": "A"}, {"problem": "A", "proof": "B", "label": True}], "mixes"),
    ],
)
def test_a_bad_suite_is_named(tmp_path, records, message):
    with pytest.raises(AlbilichError, match=message):
        read_suite(jsonl(tmp_path, *records))


def test_what_is_left_out_has_a_reason():
    texts = ["Fine.", "x" * 40_001, "\frac", "By [@a].", " ", "Fine."]
    items = [Item(str(n), "Q", proof=text, correct=True) for n, text in enumerate(texts)]
    kept, left_out = eligible([*items, Item("6", "Seen\nbefore", proof="P")], {"Seen before"})
    assert kept == items[:1]
    words = ["too long", "control", "citation", "empty", "repeats", "excluded"]
    assert all(word in item.why for word, item in zip(words, left_out, strict=True))


def test_a_sample_is_half_incorrect_and_fixed_by_its_seed():
    items = [Item(str(n), "Q", proof=f"Proof {n}", correct=n % 4 > 0) for n in range(40)]
    sample = draw(items, 10, 1)
    assert sum(item.correct for item in sample) == 5 and len(sample) == 10
    assert set(sample) == set(draw(items[::-1], 10, 1)) != set(draw(items, 10, 2))
    assert set(sample) < set(draw(items, 16, 1))
    with pytest.raises(AlbilichError, match="needs 11 incorrect proofs, and 10"):
        draw(items, 22, 1)


def test_arms():
    known = ["max_tokens", "model"]
    assert parse_arms(["big:max-tokens=2,000,000, model=ollama:m:7b"], known) == {
        "base": [],
        "big": [("max_tokens", "2,000,000"), ("model", "ollama:m:7b")],
    }
    for text, message in {"../a:model=b": "not an arm", "a": "not an arm", "a:x=1": "unknown"}.items():
        with pytest.raises(AlbilichError, match=message):
            parse_arms([text], known)


def test_a_link_is_withheld_whole_when_another_is_its_start(tmp_path):
    # Many pairs, since one might come in the right order by chance.
    pairs = [(f"https://example.org/{n}", f"https://example.org/{n}/answer") for n in range(30)]
    records = ({"question": f"Source: {a} {b}\nSee {b} for {n}."} for n, (a, b) in enumerate(pairs))
    questions = [item.question for item in read_suite(jsonl(tmp_path, *records))]
    assert questions == [f"See (withheld) for {n}." for n in range(30)]
