"""Who may use the dashboard."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that a forwarded one works. A name that only resolves to loopback is refused.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    # MathML aligns its tables with style attributes.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "style-src-attr 'unsafe-inline'; connect-src 'self'; img-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _refusal(scope: Scope, token: str) -> str | None:
    """The token is in the path, since a browser would send a cookie to every port of this host."""
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK.fullmatch(host):
        return "The dashboard answers only at 127.0.0.1 or localhost."
    if origin != f"http://{host}" and (origin or scope["method"] not in ("GET", "HEAD")):
        return "The request does not come from the dashboard's own page."
    if not secrets.compare_digest(scope["path"][1:].partition("/")[0].encode(), token.encode()):
        return "Open the link that Albilich printed. `albilich ui` prints it again."
    return None


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        reason = _refusal(scope, token)
        await (PlainTextResponse(reason, 403) if reason else app)(scope, receive, send_with_headers)

    return guard
