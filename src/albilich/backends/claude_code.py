"""`claude -p`, with none of its own tools or the user's settings."""

import base64
import json
import time
from pathlib import Path

from albilich.backends import allowance, keys, process
from albilich.backends.base import Assignment, Fatal, UsageLimit
from albilich.backends.retry import LONGEST_WAIT, UNKNOWN_REST
from albilich.backends.turn import SERVER, TOOL_SECONDS, Event, Turn, ask, given_up
from albilich.kernel.events import Usage

_NO_SETTINGS = ["--setting-sources", ""]
_FLAGS = [
    *("--print", "--verbose", "--output-format", "stream-json", "--include-partial-messages"),
    *("--input-format", "stream-json"),
    *("--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
    *("--permission-mode", "dontAsk", "--allowedTools", f"mcp__{SERVER}"),
    *("--thinking-display", "summarized", *_NO_SETTINGS),
]
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Or a citation such as [@notes] would pull in a file.
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",  # Such a request is counted only at the end.
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": str(TOOL_SECONDS * 1000),
    "MCP_TOOL_TIMEOUT": str(TOOL_SECONDS * 1000),
    "MCP_TIMEOUT": "120000",
    "ENABLE_TOOL_SEARCH": "false",
}
_HOPELESS = ("authentication_failed", "billing_error", "model_not_found")


class ClaudeCode(Turn):
    program = "claude"

    def __init__(self, folder: Path, assignment: Assignment) -> None:
        super().__init__(folder, assignment)
        self._request: Event = {}
        """The usage of the request that is streaming."""
        self._streamed = 0
        self._refused_logins = 0

    @classmethod
    def account(cls, path: str, folder: Path) -> str:
        answer = ask([path, *_NO_SETTINGS, "auth", "status"], _environment(folder), folder)
        try:
            status = json.loads(answer.stdout)
        except ValueError:
            raise Fatal(f"`claude auth status` failed: {keys.quote(answer.stderr)}") from None
        match status:
            case {"authMethod": "claude.ai" | "oauth_token", "apiProvider": "firstParty"} if (
                status.get("apiKeySource", "none") == "none"
            ):
                return "the Claude subscription that Claude Code is logged in to"
        raise Fatal(
            "Claude Code is not logged in to a subscription. Run `claude auth login`, "
            "or use anthropic:MODEL to pay with an API key."
        )

    def prepare(self, model: str, effort: str) -> tuple[list[str], dict[str, str]]:
        server, server_env = self.server()
        config = self.folder / "mcp.json"
        config.write_text(json.dumps({"mcpServers": {SERVER: server | {"env": server_env}}}))
        arguments = [
            *_FLAGS,
            *(f"--model={model}", "--effort", "low" if effort == "minimal" else effort),
            *("--system-prompt-file", str(self.instructions), "--mcp-config", str(config)),
        ]
        # Claude Code lowers this to the model's own limit.
        most_output = allowance.room(self.assignment.left(), 0, 128_000)
        return arguments, _environment(self.folder) | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(most_output)}

    def input(self, prompt: str) -> str:
        sources = (
            {"type": "base64", "media_type": "image/png", "data": base64.b64encode(image.png).decode()}
            for image in self.assignment.task.images
        )
        content = [*({"type": "image", "source": x} for x in sources), {"type": "text", "text": prompt}]
        return json.dumps({"type": "user", "message": {"role": "user", "content": content}}) + "\n"

    def handle(self, event: Event) -> None:
        match event:
            case {"type": "stream_event", "event": inner}:
                self._stream(inner)
            case {"type": "system"}:
                self._system(event)
            case {"type": "assistant", "error": error, "message": message} if error in _HOPELESS:
                said = " ".join(block.get("text", "") for block in message["content"])
                self.stop(Fatal(f"Claude Code: {keys.quote(said)}"))
            case {"type": "assistant", "message": message} if not event.get("error"):
                for block in message["content"]:
                    if block["type"] in ("text", "thinking"):
                        self.note(block["type"], block[block["type"]])
            case {"type": "rate_limit_event", "rate_limit_info": info}:
                self._limit(info)
            case {"type": "result"}:
                self._result(event)

    def settle(self) -> None:
        super().settle()
        self._end_request()

    def _stream(self, event: Event) -> None:
        match event:
            case {"type": "message_start", "message": {"usage": usage}}:
                self._end_request()
                self._request, self._refused_logins = usage, 0
            case {"type": "content_block_delta", "delta": delta}:
                words = "".join(delta.get(key, "") for key in ("text", "thinking", "partial_json"))
                self._streamed += len(words)
                self.assignment.stream(words)
            case {"type": "message_delta", "usage": usage}:
                self._request |= {name: count for name, count in usage.items() if count}
                self._streamed = 0
                self._end_request()

    def _end_request(self) -> None:
        """Count the request. Output that broke off before it was reported is estimated."""
        usage, self._request = self._request, {}
        fresh = (usage.get("input_tokens") or 0) + (usage.get("cache_creation_input_tokens") or 0)
        output = max(usage.get("output_tokens") or 0, allowance.tokens_in(self._streamed))
        self._streamed = 0
        self.spend(Usage(fresh, usage.get("cache_read_input_tokens") or 0, output))

    def _system(self, event: Event) -> None:
        match event:
            case {"subtype": "init", "mcp_servers": servers}:
                # Claude Code would carry on without the tools, and so without `submit`.
                if [server["status"] for server in servers] != ["connected"]:
                    self.stop(Fatal("Claude Code could not start Albilich's MCP server."))
            case {"subtype": "status", "status": "requesting"}:
                self.between_requests()
            case {"subtype": "model_fallback", "content": content}:
                self.note("retry", content)
            case {"subtype": "api_retry", "error": error, "retry_delay_ms": delay}:
                self.note("retry", f"Claude Code: {error}. Trying again in {delay / 1000:.0f} s.")
                if error == "authentication_failed":
                    self._refused_logins += 1
                if self._refused_logins > 1:  # One retry lets it renew an expired token. It would make ten.
                    self.stop(Fatal("Claude Code's login was refused. Run `claude auth login`."))

    def _limit(self, info: Event) -> None:
        # A passing rate limit is "rejected" too, but names no end. Overage is billed on top of the plan.
        if info.get("isUsingOverage") or (info.get("status") == "rejected" and info.get("resetsAt")):
            until = info.get("resetsAt") or time.time() + UNKNOWN_REST
            self.stop(UsageLimit("The Claude subscription has reached its usage limit.", until))

    def _result(self, event: Event) -> None:
        self.exiting = True
        self._end_request()
        # These totals include requests that were not streamed to us, such as a compaction.
        models = (event.get("modelUsage") or {}).values()
        fresh = sum(model["inputTokens"] + model["cacheCreationInputTokens"] for model in models)
        cached = sum(model["cacheReadInputTokens"] for model in models)
        self.spend_up_to(Usage(fresh, cached, sum(model["outputTokens"] for model in models)))
        said = "Claude Code: " + keys.quote(str(event.get("result") or event.get("errors")))
        if event.get("api_error_status") == 429:
            # It gives up after many retries or on a long Retry-After, and does not say how long that was.
            self.stop(UsageLimit(said, time.time() + LONGEST_WAIT))
        self.stop(given_up(said) if event.get("is_error") else None)


def _environment(folder: Path) -> dict[str, str]:
    login = process.environment(folder, "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN")
    return login | _SWITCHES | {"XDG_CACHE_HOME": str(folder)}  # It keeps logs there for each working folder.
