"""A draft and an addition through MCP, and through `solve` with a model."""

import asyncio
import json

from contributing.project import DRAFT, Project
from mcp import Client, StdioServerParameters
from program import COMMAND


def test_mcp_takes_a_proof_and_a_new_version_of_the_draft_and_shows_the_problem(tmp_path):
    p = Project(tmp_path).read()
    longer = DRAFT.replace("I have no", "\tSo it goes. " * 4_000 + "\n\tI have no")

    async def session():
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(p.path)])
        async with Client(server) as client:
            calls = [
                ("add", {"text": "**Proof of gap.** By [@closed].", "by": "Emmy"}),
                ("add", {"text": longer, "kind": "draft", "name": "draft.tex"}),
                ("problem", {"ask": True}),
                ("add", {"text": "**Proof of nothing.** So."}),
            ]
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    *done, refusal = asyncio.run(session())
    added, redrafted, problem = map(json.loads, done)
    assert added["claims"][0]["arguments"][0]["cites"] == ["closed"]
    assert (redrafted["entered"], problem["pending"], "about no claim" in refusal) == (False, True, True)
    assert [x["file"] for x in p.read().run.status()["contributions"]] == ["draft.tex", "text"]
    assert list(p.run.status()["claims"]) == ["closed", "gap", "main"]
