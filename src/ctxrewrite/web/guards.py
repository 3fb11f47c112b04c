"""What a request must pass before any route sees it."""

import hmac
from collections.abc import Callable
from ipaddress import ip_address

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_OPEN_PATHS = ("/", "/health", "/ready", "/openapi.json")
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src data:; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    """Bounds the body, sets safe headers, and lets `screen` turn a request away unread."""

    def __init__(
        self,
        app: ASGIApp,
        max_body_bytes: int,
        screen: Callable[[Request], JSONResponse | None] = lambda _: None,
    ) -> None:
        self._app = app
        self._max_body_bytes = max_body_bytes
        self._screen = screen

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        request, body = Request(scope, receive), b""
        if refusal := self._screen(request):
            return await refusal(scope, receive, send_with_headers)
        try:
            async for piece in request.stream():
                if len(body := body + piece) > self._max_body_bytes:
                    why = f"the request is over {self._max_body_bytes:,} bytes; send less at once"
                    return await error_reply(413, why)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)


def unless_permitted(token: str | None, request: Request) -> JSONResponse | None:
    """Ask for the token, if there is one, on all but the open paths.

    With no token only a loopback `Host` is served, so that another site's page cannot reach the
    server by pointing its own name here.
    """
    if token is None:
        is_local = is_loopback(request.url.hostname)
        return None if is_local else error_reply(403, "set a token to serve other host names")
    # Mounted in another app, a path begins with the mount's own.
    path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    if path in _OPEN_PATHS or path.startswith("/static/"):
        return None
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not given.strip():
        return error_reply(401, "the token is missing; send it as `Authorization: Bearer TOKEN`")
    # Starlette reads a header as Latin-1, so this gives back the bytes that were sent.
    if hmac.compare_digest(given.encode("latin-1").strip(), token.encode().strip()):
        return None
    return error_reply(401, "the token is wrong; send the one that the server was started with")


def error_reply(status: int, message: str) -> JSONResponse:
    headers = {429: {"Retry-After": "5"}, 401: {"WWW-Authenticate": "Bearer"}}.get(status)
    return JSONResponse({"error": message}, status, headers)
