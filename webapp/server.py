"""The HTTP server: Gradio, the boards' files and the health check, behind the gate."""

import asyncio
import logging
import os
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import gradio as gr
import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from ccbench.board.backup_schedule import keep_backed_up
from ccbench.board.store import open_board
from ccbench.errors import UserError
from ccbench.starter.boards import ensure_starter
from webapp.cache import own_cache
from webapp.discretion import explain_malformed_calls, keep_logs_discreet
from webapp.gate import Gate
from webapp.layout import build_page
from webapp.memory import share_one_heap
from webapp.routes import add_routes
from webapp.settings import Settings
from webapp.site import Site, on_space
from webapp.theme import STATIC, theme

log = logging.getLogger("ccbench.serve")

_LOOPBACK = ("127.0.0.1", "::1")
_PRIVATE_NETWORKS = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")


def serve(settings: Settings) -> None:
    """Run until interrupted."""
    share_one_heap()
    # Uvicorn raises the signal again once it has stopped, which would skip all that ends below.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _listen(settings.host, settings.port) as listener,
        open_board() as board,
        keep_backed_up(board),
        own_cache(60 * settings.keep_minutes) as cache,
    ):
        site = Site.of(settings, board, cache)
        ensure_starter(board)
        proxies = settings.proxies or (_PRIVATE_NETWORKS if on_space() else ())
        config = uvicorn.Config(
            create_app(site),
            log_level="warning",
            forwarded_allow_ips=[*_LOOPBACK, *proxies],
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=3,
        )
        keep_logs_discreet()
        explain_malformed_calls()
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        log.info("ccbench is at http://%s:%d/ (Ctrl+C stops it)", host, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def create_app(site: Site) -> ASGIApp:
    # Gradio summarises its last 10,000 events with pandas after each one, for a page that is off.
    os.environ["GRADIO_ANALYTICS_MAX_EVENTS"] = "1"
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(10**12)
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

    @asynccontextmanager
    async def sweeping(_: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(_keep_sweeping(site))
        yield
        task.cancel()

    app = FastAPI(lifespan=sweeping, openapi_url=None)
    add_routes(app, site)
    gr.mount_gradio_app(
        app,
        build_page(site),
        "/",
        root_path=site.settings.root_path.rstrip("/") or None,
        theme=theme(),
        css_paths=sorted(STATIC.glob("*.css")),
        favicon_path=str(STATIC / "icon.svg"),
        footer_links=["api"],
        max_file_size=f"{site.settings.upload_mb}mb",
        show_error=False,
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        ssr_mode=False,
    )
    return Gate(app, site.cache, site.settings.upload_mb)


def _listen(host: str, port: int) -> socket.socket:
    """Take the port first: a clash shows at once, and early visitors wait instead of failing."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Stop what uses it, or choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _keep_sweeping(site: Site) -> None:
    while True:
        with suppress(OSError):
            await asyncio.to_thread(site.cache.sweep)
        site.darkroom.forget_deleted()
        await asyncio.sleep(min(60, site.cache.keep_seconds / 4))
