"""A stand-in for `albilich mcp`: the least stdio MCP server, which notes each call in a file."""

import json
import os
import sys
from pathlib import Path


def answer(method: str, params: dict) -> dict:
    if method == "initialize":
        about = {"name": "albilich", "version": "0"}
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": about,
        }
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("lookup", "submit")]}
    if method == "tools/call":
        with Path(sys.argv[1]).open("a") as calls:
            print(json.dumps([params["name"], params["arguments"], os.environ["TASK_TOKEN"]]), file=calls)
        return {"content": [{"type": "text", "text": "noted"}]}
    raise LookupError(method)


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        try:
            outcome = {"result": answer(message["method"], message.get("params", {}))}
        except LookupError:
            outcome = {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome}), flush=True)
