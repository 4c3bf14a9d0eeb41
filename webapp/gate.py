"""What may reach Gradio at all.

Gradio has routes that fetch other hosts, save a session's contents or run ffmpeg, downloads any
address that is given in place of an upload, and bounds no request as a whole. Only the routes that
this app needs pass here, with bounded bodies and with files that were uploaded.
"""

import json
import re
import shutil

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from webapp.cache import Cache

MAX_CALL_BYTES = 2**20
_SPARE_BYTES = 200 * 2**20  # for the database, which may be on the same disk

_READS = re.compile(
    r"/(|config/?|theme\.css|favicon\.ico|pwa_icon|manifest\.json|robots\.txt|healthz|logout"
    r"|login/(huggingface|callback)|(assets|static|svelte|boards)/.+"
    r"|gradio_api/(info/?|openapi\.json|app_id/?|queue/data|upload_progress|(heartbeat|call)/.+))"
)
_CALLS = re.compile(r"/gradio_api/(queue/join|cancel|reset/?|call/.+)")
_FILE = "/gradio_api/file="
_UPLOAD = "/gradio_api/upload"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self' data: blob:; object-src 'none'; "
    "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; style-src 'self' 'unsafe-inline'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    """ASGI middleware. It also tells the browser to load nothing from another host."""

    def __init__(self, app: ASGIApp, cache: Cache, upload_mb: int) -> None:
        self._app = app
        self._cache = cache
        self._upload_bytes = upload_mb * 2**20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            receive = await self._admit(scope, receive)
        except HTTPException as refusal:
            reply = JSONResponse({"detail": refusal.detail}, refusal.status_code)
            return await reply(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        path = scope["path"]
        if scope["method"] == "POST":
            if path == _UPLOAD:
                if shutil.disk_usage(self._cache.folder).free < self._upload_bytes + _SPARE_BYTES:
                    raise HTTPException(507, "The server's disk is nearly full. Try again later.")
                return _bounded(scope, receive, self._upload_bytes)
            if _CALLS.fullmatch(path):
                body = await Request(scope, _bounded(scope, receive, MAX_CALL_BYTES)).body()
                self._check_call(body)
                return _replayed(body, receive)
        elif path.startswith(_FILE):
            if self._cache.holds(path.removeprefix(_FILE)):
                return receive
        elif _READS.fullmatch(path) and "deep_link" not in Request(scope).query_params:
            return receive
        raise HTTPException(404)

    def _check_call(self, body: bytes) -> None:
        def check_file(fields: dict[str, object]) -> dict[str, object]:
            if "path" in fields and not self._cache.holds(str(fields["path"])):
                advice = "Upload the file again: it has been deleted, or was given as an address."
                raise HTTPException(400, advice)
            return fields

        try:
            json.loads(body, object_hook=check_file)
        except (ValueError, RecursionError):
            raise HTTPException(400, "The request is not valid JSON.") from None


def _bounded(scope: Scope, receive: Receive, limit: int) -> Receive:
    """Refuse a body that says it is too large at once, and any other when it gets there."""
    refusal = HTTPException(413, f"This server takes at most {limit // 2**20} MB at a time.")
    if int(Headers(scope=scope).get("content-length", 0)) > limit:
        raise refusal
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise refusal
        return message

    return counted


def _replayed(body: bytes, receive: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return waiting.pop() if waiting else await receive()

    return again
