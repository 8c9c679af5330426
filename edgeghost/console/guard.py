"""Who may ask the console anything. Every request passes through here, whatever its route."""

import ipaddress
import secrets
import socket
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_JSON_BYTES = 1_000_000
MOST_PHOTO_BYTES = 32_000_000
PHOTO_PATH = "/api/photos"
COOKIE_SECONDS = 365 * 24 * 3600

_POLICY = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


def refusal(status: int, message: str) -> Response:
    """Every failure has this one shape."""
    return JSONResponse({"error": message}, status, {"www-authenticate": "Bearer"} if status == 401 else None)


class Guard:
    """Checks the Host, the token, a write's origin and a body's size, in that order.

    `token` is called for each request, so that rotating it takes effect at once. Without it, the console is
    for this device alone. `names` are further host names to answer to.
    """

    def __init__(self, app: ASGIApp, *, token: Callable[[], str] | None, names: Sequence[str] = ()) -> None:
        self._app, self._token = app, token
        device = socket.gethostname().lower()
        self._names = {"localhost", *((device, f"{device}.local", *map(str.lower, names)) if token else ())}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        request = Request(scope)
        answer = self._check_host(request) or self._check_token(request) or _check_write(request)
        await (answer or self._app)(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> Response | None:
        """A page that points its own name at this device would otherwise count as the console's."""
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
            if name in self._names or ipaddress.ip_address(name).is_loopback or self._token:
                return None
        except ValueError:
            pass
        return refusal(403, "The console doesn't answer to that host name. Use the address that it printed.")

    def _check_token(self, request: Request) -> Response | None:
        if self._token is None:
            return None
        token = self._token()

        def right(given: str) -> bool:
            return secrets.compare_digest(given.encode(), token.encode())

        cookie = f"edgeghost-{request.scope['server'][1]}"  # Browsers share cookies between the ports of a host.
        if request.scope["path"] == "/" and right(request.query_params.get("token", "")):
            paired, secure = RedirectResponse("/", 303), request.scope["scheme"] == "https"
            paired.set_cookie(cookie, token, COOKIE_SECONDS, httponly=True, secure=secure, samesite="lax")
            return paired
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if right(request.cookies.get(cookie, "")) or (scheme.lower() == "bearer" and right(bearer)):
            return None
        return refusal(401, "This device isn't paired. Scan the code that `edgeghost pair` prints.")


def _check_write(request: Request) -> Response | None:
    if request.method in ("GET", "HEAD"):
        return None
    headers = request.headers
    foreign = "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]
    if foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return refusal(403, "Another site's page may not write to the console.")
    if "transfer-encoding" in headers:
        return refusal(411, "Send the body with a Content-Length.")
    most = MOST_PHOTO_BYTES if request.scope["path"] == PHOTO_PATH else MOST_JSON_BYTES
    if int(headers.get("content-length", 0)) > most:
        return refusal(413, f"That is over the limit of {most // 1_000_000} MB.")
    return None
