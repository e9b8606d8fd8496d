"""Lets in only the page that was opened with the token, and keeps that page from reaching out."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = ("127.0.0.1", "localhost")
_REFUSAL = "Open the address that `chemprompt review` printed. It changes at each start."
_HEADERS = {
    # With Trusted Types, the browser itself refuses to make markup of a string.
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    """Serves `app` under /<token>/ to this machine's own names.

    The token is in the path, since a browser would send a cookie to every other port too.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("cache-control", "no-store")
            await send(message)

        app = self._app if self._admits(scope) else PlainTextResponse(_REFUSAL, 403)
        await app({**scope, "root_path": f"/{self._token}"}, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, given = headers.get("host", ""), scope["path"].removeprefix("/").partition("/")[0]
        # Any port, so that the screen works through an SSH tunnel.
        name, _, port = host.partition(":")
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        return (
            secrets.compare_digest(given.encode(errors="replace"), self._token.encode())
            and name in _LOOPBACK
            and (not port or port.isdigit())
            and headers.get("origin") in (None, f"http://{host}")
            and (is_link or headers.get("sec-fetch-site") in (None, "none", "same-origin"))
        )
