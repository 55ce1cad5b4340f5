"""What each role is shown."""

import json
from contextlib import suppress

import pytest
from bench import ACCEPT, PROBLEM, claim, proof, route, source
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from albilich import Rejected
from albilich.kernel.authority import ROLES
from albilich.kernel.packets import fenced
from albilich.roles.role import prompts
from albilich.roles.role import role as role_named
from albilich.tasks.schema import parse, schema_of


def size(task):
    return len(task.instructions) + len(task.packet) + len(json.dumps(task.reply_schema))


@pytest.mark.parametrize("role", ROLES)
def test_each_role_has_instructions_and_a_plain_schema(role):
    assert prompts(role).startswith(f"# Role: {role.replace('_', ' ')}")
    assert schema_of(role_named(role).reply)["type"] == "object"
    assert "$ref" not in json.dumps(schema_of(role_named(role).reply))


def test_a_reviewer_sees_all_it_needs_and_nobodys_opinion(bench):
    definitions = [
        {"id": "outer", "text": "Outer means twice [@inner]."},
        {"id": "inner", "text": "Inner means odd."},
        {"id": "unused", "text": "Unused means even."},
    ]
    claims = [claim("a"), {"id": "b", "statement": "Six is [@outer]."}]
    inferences = [proof("a", "b", "book"), proof("b", words="Another argument")]
    reply = {
        "definitions": definitions,
        "claims": claims,
        "inferences": inferences,
        "sources": [source("book")],
    }
    top, _ = bench.add(summary="The author is sure.", routes=[route("a")], **reply)
    bench.run.steer("hint", text="The user is sure.")
    first = bench.reviewer(top)
    bench.run.submit(first.token, ACCEPT | {"reasoning": "The first referee is sure."})
    second = bench.reviewer(top)
    assert second.packet == first.packet
    for text in (
        PROBLEM,
        inferences[0]["argument"],
        "Six is",
        "Outer means",
        "Inner means",
        "The theorem book.",
    ):
        assert text in second.packet
    for text in ("is sure", "Another argument", "Unused means"):
        assert text not in second.packet
    with pytest.raises(Rejected, match="no tool 'lookup'"):
        bench.run.call(second.token, "lookup", {"id": "review-1"})


def test_the_integration_verifier_sees_every_statement_and_every_argument(bench):
    bench.chain("a", "b", "c")
    bench.approve("strict_verifier")
    task = bench.take()
    assert all(claim(id)["statement"] in task.packet for id in "abc")
    assert all(proof(*ids)["argument"] in task.packet for ids in ("ab", "bc", "c"))
    assert ("answers: Yes" in task.packet, task.claim, task.tools) == (True, "a", [])


def test_a_repair_starts_from_the_objection_and_the_failed_text(bench):
    bench.reject(*bench.chain("a"), "The case n = 0 is missing.")
    packet = bench.take("researcher").packet
    assert "The case n = 0 is missing." in packet
    assert proof("a")["argument"] in packet


def test_a_hint_reaches_only_its_branch(bench):
    bench.add(claims=[claim(id) for id in "abc"], inferences=[proof("a", "b")], routes=[route("a")])
    bench.run.steer("hint", "a", "Use parity.")
    seen = {
        task.target: "Use parity." in task.packet for task in iter(lambda: bench.take("researcher"), None)
    }
    assert seen == {"b": True, "c": False}


def test_packets_stay_within_their_room_however_long_the_run(bench):
    bench.run.desk.store.db.execute("PRAGMA synchronous = OFF")
    lemmas = [{"id": f"l{n}", "statement": f"Lemma {n} on primes. " + "word " * 56} for n in range(200)]
    notes = [{"kind": "dead_end", "on": "hard", "text": f"Failure {n}. " + "word " * 200} for n in range(120)]
    hard = {"id": "hard", "statement": "Every zeta zero is simple. " + "word " * 56}
    near = {"id": "near", "statement": "The first zeta zero is simple."}
    ids = bench.add(claims=[near, *lemmas], inferences=[proof(c["id"]) for c in (near, *lemmas)])
    bench.accept(*ids)
    bench.add(claims=[hard], notes=notes, routes=[route("hard", f"Yes {n}", f"r{n}") for n in range(40)])
    research = bench.take("researcher")
    assert len(research.packet) < 62_000
    assert "The first zeta zero is simple." in research.packet
    bench.send(
        research, inferences=[{"proves": "hard", "argument": "By [@l1], [@l2], [@l3]: " + "step " * 600}]
    )
    assert size(bench.take("strict_verifier")) < 16_000
    assert len(bench.force("advisor", duty="advise").packet) < 62_000


def test_lookup_and_search(bench):
    long = "The Frobenius kernel is nilpotent. " + "More. " * 3000
    bench.accept(*bench.add(claims=[claim("a")], inferences=[{"proves": "a", "argument": long}]))
    call, token = bench.run.call, bench.take().token
    pages = [call(token, "lookup", {"id": "[@a]", "page": page}) for page in (1, 2)]
    assert long in "".join(page["text"] for page in pages)
    assert [hit["id"] for hit in call(token, "search_state", {"query": "frobenius kernels"})["hits"]] == [
        "inference-1"
    ]
    for query in ('"', "a AND (", "x:* NEAR/2 ^", "'; DROP TABLE events; --", "$$"):
        assert isinstance(call(token, "search_state", {"query": query})["hits"], list)
    with pytest.raises(Rejected, match="there is inference-1"):
        call(token, "lookup", {"id": "inference1"})


@given(st.text("~`#\n a"))
def test_no_text_escapes_its_fence(text):
    assert [token.type for token in MarkdownIt().parse(fenced(text))] == ["fence"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["summary", "claims", "id", "statement", "verdict", "\ud800"]), inner
        )
    ),
)


@given(st.sampled_from(ROLES), JSON)
def test_any_json_is_a_reply_or_a_refusal(role, data):
    with suppress(Rejected):
        assert isinstance(parse(role_named(role).reply, data), role_named(role).reply)
