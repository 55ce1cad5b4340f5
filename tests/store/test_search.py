"""A plain search of a run."""

import gzip
from pathlib import Path

import pytest
from bench import claim, proof, source
from hypothesis import given
from hypothesis import strategies as st
from program import albilich, as_json

from albilich import AlbilichError, Run

SPELLINGS = [
    ["Erdos", "Erdős", "ERDÖS", r"Erd\H{o}s", r"Erd{\H o}s", r"Erd\H os", "Erdo\u030bs"],
    ["Mobius", "Möbius", r"M\"obius", r"M\"{o}bius", r"M{\"o}bius"],
    ["Lojasiewicz", "Łojasiewicz", r"\L ojasiewicz", r"{\L}ojasiewicz"],
    ["Weierstrass", "Weierstraß", r"Weierstra\ss{}"],
    ["lambda", "λ", r"$\lambda$"],
    ["phi", "φ", "ϕ", r"$\varphi$"],
]


def ids(run, words, **more):
    return [hit["id"] for hit in run.search(words, **more)]


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_every_spelling_finds_every_other(bench, spellings):
    stated = [{"id": f"c{n}", "statement": f"By {x} it is {n}."} for n, x in enumerate(spellings)]
    bench.add(claims=[*stated, claim("other")])
    for typed in spellings:
        hits = {hit["id"]: (hit["snippet"], hit["matched"]) for hit in bench.run.search(typed)}
        assert hits == {x["id"]: (x["statement"], [word]) for x, word in zip(stated, spellings, strict=True)}


def test_each_kind_is_found_with_how_it_stands(bench):
    [argument] = bench.add(
        definitions=[{"id": "d", "text": "A *gadget* is a walrus."}],
        claims=[{"id": "a", "statement": "Each walrus pairs off."}],
        inferences=[proof("a", words="Count the walrus twice")],
        sources=[source("s") | {"location": "Walrus, Theorem 1"}],
        notes=[{"text": "The walrus has no mate.", "kind": "dead_end"}],
    )
    bench.reject(argument, "One walrus is left over.")
    hits = {hit["type"]: hit for hit in bench.run.search("walrus")}
    assert hits.keys() == {"definition", "claim", "inference", "source", "note", "debt"}
    assert (hits["claim"]["status"], hits["inference"]["status"]) == ("open", "proves a; rejected")
    assert len(ids(bench.run, "walrus", limit=2)) == 2


def test_all_words_come_before_their_beginnings_and_any_word(bench):
    texts = {"both": "Red herrings.", "one": "Red wine.", "longer": "Reduced herringbone."}
    bench.add(claims=[{"id": id, "statement": text} for id, text in texts.items()])
    assert ids(bench.run, "red herring") == ["both"]
    assert ids(bench.run, "redu herr") == ["longer"]
    assert ids(bench.run, "wine zebra") == ["one"]
    assert ids(bench.run, "zebra") == []
    assert len(bench.run.use("search_state", {"query": "red herring"})["hits"]) == 2


def test_a_snippet_is_the_stretch_with_most_of_the_words(bench):
    text = "Euler " + "filler " * 200 + r"so Euler and M\"obius agree " + "filler " * 200
    bench.add(claims=[{"id": "long", "statement": text}])
    [hit] = bench.run.search("euler möbius")
    assert hit["matched"] == ["Euler", r"M\"obius"]
    assert hit["snippet"][0] == hit["snippet"][-1] == "…" and len(hit["snippet"]) < 400


def test_no_query_is_read_as_syntax(bench):
    bench.add(claims=[{"id": "a", "statement": "It is near."}])

    @given(st.lists(st.sampled_from([*'"*():^-{}\\', " AND ", " NOT ", "text:"]) | st.text(max_size=3)))
    def search(parts):
        assert "a" in ids(bench.run, "NEAR zebra " + "".join(parts), limit=99)

    search()
    for words in ("", "$$ + -", "x" * 1001):
        with pytest.raises(AlbilichError, match="needs a word"):
            bench.run.search(words)


def test_an_older_run_is_indexed_anew_and_a_read_only_one_is_not_written(tmp_path):
    path = tmp_path / "old.albilich"
    path.write_bytes(
        old := gzip.decompress(Path(__file__).with_name("format-2").joinpath("open.gz").read_bytes())
    )
    with Run.open(path, read_only=True) as run:
        with run.reading() as state:
            problem = state.objects["root"].text
        assert "root" in ids(run, problem[:200])
        with pytest.raises(AlbilichError, match="readonly"):
            run.steer("hint", text="Try again.")
    assert path.read_bytes() == old


def test_the_command(bench, tmp_path):
    bench.add(claims=[{"id": "es", "statement": r"The Erd\H{o}s--Szekeres bound."}])
    assert albilich("search", bench.path, "erdos", "bound").stdout.startswith("es (open)\n    The Erd\\H{o}s")
    assert as_json("search", bench.path, "Erdős")["hits"] == bench.run.search("Erdos")
    assert albilich("search", bench.path, "zebra").stdout == "No match.\n"
    assert "needs a word" in albilich("search", bench.path, code=1).stderr
    assert "no run at" in albilich("search", tmp_path / "lost.albilich", "x", code=1).stderr
