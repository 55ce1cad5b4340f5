"""Dummy keys and logins, and our own copies of the two CLIs, all pointed at the loopback server."""

import base64
import json
import os
import shlex
import shutil
import time
from pathlib import Path

import psutil
import pytest

KEY = "dummy-key-0123456789"
APIS = {
    "openai": "openai:gpt-5.6-sol",
    "anthropic": "anthropic:claude-opus-5",
    "google": "google:gemini-3.1-pro-preview",
    "openrouter": "openrouter:openai/gpt-5.6-sol",
    "compatible": "compatible:local",
    "ollama": "ollama:gpt-oss:120b",
}
CLIS = {"codex": "codex:gpt-5.6-sol", "claude-code": "claude-code:claude-opus-5"}

_INSTALLED = Path(__file__).parents[2] / ".ci/node_modules/.bin"
_NODE = shutil.which("node")


def api_variables(url: str) -> dict[str, str]:
    keys = {f"{name}_API_KEY": KEY for name in ("OPENAI", "ANTHROPIC", "GOOGLE", "OPENROUTER", "ALBILICH")}
    return keys | {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENROUTER_BASE_URL": f"{url}/v1",
        "ANTHROPIC_BASE_URL": url,
        "GOOGLE_GEMINI_BASE_URL": url,
    }


def chatgpt_token(serial: int = 0) -> str:
    account = {"chatgpt_plan_type": "pro", "chatgpt_account_id": "dummy", "chatgpt_user_id": "dummy"}
    claims = {"exp": 4102444800 + serial, "https://api.openai.com/auth": account}
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims, "unsigned")]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def write(name: str, content: str | dict) -> Path:
    """Write a file in the test's own home."""
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def install(cli: str, url: str) -> None:
    """Put the real program on PATH, behind a script that points it at `url`, and log it in."""
    program = _INSTALLED / ("codex" if cli == "codex" else "claude")
    if not (program.exists() and _NODE):
        required = cli in os.environ.get("ALBILICH_TEST_REQUIRE", "").split(",")
        (pytest.fail if required else pytest.skip)(f"{cli} is not installed: run .ci/clis")
    # Without a network namespace, the proxy keeps it from other hosts: our server refuses to connect.
    variables = {"HTTPS_PROXY": url, "HTTP_PROXY": url, "NO_PROXY": "127.0.0.1"}
    if cli == "codex":
        tokens = {"id_token": chatgpt_token(), "access_token": chatgpt_token(), "refresh_token": "first"}
        login = {"tokens": tokens | {"account_id": "dummy"}, "last_refresh": "2099-01-01T00:00:00Z"}
        write(".codex/auth.json", login)
        variables["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{url}/oauth/token"
        settings = [f'openai_base_url="{url}/v1"', f'chatgpt_base_url="{url}"']
        settings.append("features.enable_request_compression=false")
        command = [_NODE, str(program), *(word for setting in settings for word in ("-c", setting))]
    else:
        login = {"accessToken": "sk-ant-oat01-dummy", "expiresAt": 4102444800000, "subscriptionType": "max"}
        write(".claude/.credentials.json", {"claudeAiOauth": login | {"scopes": ["user:inference"]}})
        variables |= {"ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_MAX_RETRIES": "2"}
        command = [str(program)]
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    write(f"bin/{program.name}", f'#!/bin/sh\nexport {exports}\nexec {shlex.join(command)} "$@"\n').chmod(
        0o700
    )


def processes() -> list[psutil.Process]:
    """The living processes that work in this test's home, or name it on their command line."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "cwd", "status"])
        if process.info["status"] != psutil.STATUS_ZOMBIE
        and str(Path.home()) in " ".join([*(process.info["cmdline"] or []), process.info["cwd"] or ""])
    ]


def survivors() -> list[list[str]]:
    """The command lines of those that do not go away."""
    deadline = time.monotonic() + 30
    while (alive := processes()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return [process.info["cmdline"] for process in alive]
