"""The MCP server, through clients that others wrote: the SDK's, and the Inspector's command line."""

import asyncio
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from bench import approval, claim, proof, require, route
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from program import COMMAND

from albilich.cas.runner import Cas

INSPECTOR = Path(__file__).parents[2] / ".ci/mcp/node_modules/.bin/mcp-inspector"
JOB = {
    "backend": "sympy",
    "question": "q",
    "scope": "s",
    "code": "if 1:\n\tprint('RESULT', 6 * 7)",
    "wait": 60,
}
PROOF = {"summary": "So.", "claims": [claim("a")], "inferences": [proof("a")], "routes": [route("a")]}


def stdio(*arguments, **env):
    return Client(
        StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", *map(str, arguments)], env=env)
    )


@contextmanager
def listening(*arguments):
    with subprocess.Popen(
        [*COMMAND, "mcp", "--http", *arguments], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url, header = server.stdout.readline().strip(), server.stdout.readline().strip()
            yield url, dict([header.split(": ")])
        finally:
            server.terminate()


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return {"error": result.content[0].text} if result.is_error else json.loads(result.content[0].text)


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


async def solve(call):
    for worker in ("ann", "bob", "cy", "di", "ed"):
        task = SimpleNamespace(**await call("task_next", worker=worker))
        await call("task_submit", token=task.token, reply=PROOF if worker == "ann" else approval(task))
    assert (await call("status"))["stop_reason"] == "solved"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_sdk_takes_a_run_to_solved(bench, transport):
    async def work(client):
        async with client:
            assert {"status", "steer", "task_next", "lookup"} <= await names(client)
            await solve(lambda tool, **arguments: use(client, tool, **arguments))
            assert (
                "no task of this run" in (await use(client, "task_submit", token="guess", reply={}))["error"]
            )
            await use(client, "steer", action="challenge", target="a", text="Why?")

    if transport == "stdio":
        asyncio.run(work(stdio(bench.path)))
    else:
        with listening(bench.path) as (url, headers):
            http = httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False)
            asyncio.run(work(Client(streamable_http_client(url, http_client=http))))
    assert bench.outcome == "open"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_inspector_takes_a_run_to_solved(bench, transport, tmp_path):
    require("inspector", INSPECTOR.exists())

    def work(*server):
        def inspect(*method):
            environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
            command = [INSPECTOR, "--cli", *server, "--method", *method]
            return json.loads(
                subprocess.run(command, env=environment, capture_output=True, check=True).stdout
            )

        async def call(tool, **arguments):
            pairs = [f"--tool-arg={name}={json.dumps(value)}" for name, value in arguments.items()]
            return json.loads(inspect("tools/call", "--tool-name", tool, *pairs)["content"][0]["text"])

        assert "task_submit" in [tool["name"] for tool in inspect("tools/list")["tools"]]
        asyncio.run(solve(call))

    if transport == "stdio":
        work(Path(COMMAND[0]).with_name("albilich"), "mcp", bench.path)
    else:
        with listening(bench.path) as (url, headers):
            work(url, "--transport", "http", "--header", f"Authorization: {headers['Authorization']}")


def test_without_a_run_it_serves_the_instruments(tmp_path):
    require("landlock", not Cas().why_off())
    (tmp_path / "notes.txt").write_text("Every gadget has four corners.")

    async def work():
        async with stdio("--ref", tmp_path / "notes.txt") as client:
            assert await names(client) == {
                "cas_start",
                "cas_poll",
                "cas_cancel",
                "search_library",
                "read_document",
            }
            assert (await use(client, "cas_start", **JOB))["output"] == "RESULT 42\n"
            assert (await use(client, "search_library", query="gadget"))["hits"][0]["document"] == "notes"
            assert "required field" in (await use(client, "cas_poll"))["error"]

    asyncio.run(work())


def test_a_tasks_endpoint_has_only_its_roles_tools(make):
    bench = make(cas=False)
    task = bench.take()

    async def work():
        async with stdio(bench.path, "--task", ALBILICH_TASK_TOKEN=task.token) as client:
            assert await names(client) == {"lookup", "search_state", "submit"}
            assert "no tool 'steer'" in (await use(client, "steer", action="stop"))["error"]
            assert "unknown field" in (await use(client, "submit", summary="So.", verdict="accept"))["error"]
            assert "inference-1" in (await use(client, "submit", **PROOF))["added"]

    asyncio.run(work())


def test_a_read_only_server_follows_the_run_and_has_no_way_to_change_it(bench):
    async def work():
        async with stdio(bench.path, "--read-only") as client:
            assert await names(client) == {
                "status",
                "search",
                "report",
                "conversation",
                "lookup",
                "search_state",
                "jobs",
                "directions",
            }
            assert await use(client, "jobs") == {"jobs": []}
            bench.solved()
            before = bench.path.read_bytes()
            assert (await use(client, "status"))["outcome"] == "solved"
            assert (await use(client, "search", words="statement of deep"))["hits"][0]["id"] == "deep"
            assert "Solved" in (await use(client, "report"))["text"]
            assert "no tool 'steer'" in (await use(client, "steer", action="stop"))["error"]
        assert bench.path.read_bytes() == before

    asyncio.run(work())


def test_asking_and_exploring(bench):
    async def work():
        async with stdio(bench.path, ALBILICH_MODEL="openai:not-for-clients") as client:

            async def reply(role, document):
                task = await use(client, "task_next", worker="ann", role=role)
                assert (await use(client, "task_submit", token=task["token"], reply=document))["applied"]

            await use(client, "explore", text="What of cubes?")
            await reply("explorer", "One.\n\n## Conjecture cubes\nevidence: Up to 9.\nSo is $n^3 + n$.")
            [found] = (await use(client, "status"))["explorations"]
            assert [(x["id"], x["standing"]) for x in found["conjectures"]] == [("cubes", "not attacked")]
            id = (await use(client, "ask", question="What next?"))["id"]
            await reply("guide", "Leave [@cubes].\n\n## Proposal pause\non: cubes\nIt is dull.")
            assert (await use(client, "conversation"))["conversation"][0]["links"][0]["id"] == "cubes"
            assert "cubes" not in bench.state.paused
            await use(client, "confirm", id=id)
            assert "cubes" in bench.state.paused

    asyncio.run(work())


def test_amending_extending_and_undoing(bench):
    async def work():
        async with stdio(bench.path) as client:
            for tool, arguments in {
                "extend": {"question": "And $n^3 + n$?"},
                "amend": {"problem": "Is it odd?"},
            }.items():
                id = (await use(client, tool, **arguments))["id"]
                assert (bench.outcome, (await use(client, "directions"))["directions"][0]["id"]) == (
                    "open",
                    id,
                )
                await use(client, "steer", action="undo", target=id)
                assert bench.outcome == "solved"

    bench.solved()
    asyncio.run(work())


def test_http_needs_the_token_and_a_local_host_and_origin():
    with listening() as (url, headers):

        def status(**sent):
            ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
            accept = {"Accept": "application/json, text/event-stream"}
            return httpx2.post(url, json=ping, headers=accept | sent, timeout=60, trust_env=False).status_code

        assert url.startswith("http://127.0.0.1:")
        assert [status(**headers), status(), status(Authorization="Bearer guess")] == [200, 401, 401]
        assert [status(**headers, Host="evil.example"), status(**headers, Origin="http://evil.example")] == [
            421,
            403,
        ]
