"""`ccbench serve` in a process of its own, and a light client for it."""

import gc
import json
import multiprocessing
import os
import socket
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

PATIENCE_SECONDS = 300

# Importing Gradio is most of a start, so every server is forked from one process that has done it.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["__main__", "webapp.server", "ccbench.cli.main"])


class RefusedError(Exception):
    """The server answered, and said no."""


@dataclass(frozen=True)
class Server:
    url: str
    process: Any

    def kill(self) -> None:
        self.process.kill()
        self.process.join()

    def health(self) -> int:
        return httpx.get(f"{self.url}/healthz", timeout=PATIENCE_SECONDS).status_code

    def megabytes(self) -> float:
        """Resident memory."""
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


@contextmanager
def serving(
    home: Path, database: str = "", *options: str, prepare: Callable[[], None] | None = None
) -> Iterator[Server]:
    """A server that is ready. Its temporary files lie in the home, and go with it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = ["serve", "--port", str(port), *options]
    process = _PROCESSES.Process(target=_serve, args=(home, database, arguments, prepare))
    process.start()
    server = Server(f"http://127.0.0.1:{port}", process)
    try:
        give_up = time.monotonic() + PATIENCE_SECONDS
        while not _is_up(server):
            if not process.is_alive() or time.monotonic() > give_up:
                raise SystemExit("The server did not start.")
            time.sleep(0.1)
        yield server
    except BaseException:
        print("The server's log ends:", (home / "log").read_text()[-2000:], sep="\n")
        raise
    finally:
        server.kill()


def _is_up(server: Server) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)):
        return server.health() == 200
    return False


def _serve(
    home: Path, database: str, arguments: list[str], prepare: Callable[[], None] | None
) -> None:
    import tempfile

    from ccbench.cli.main import main

    gc.freeze()
    os.environ.update(CCBENCH_HOME=str(home), CCBENCH_DATABASE_URL=database)
    tempfile.tempdir = str(home)
    log = os.open(home / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    if prepare:
        prepare()
    main(arguments)


def endpoints_of(server: Server) -> dict[str, int]:
    """Each endpoint's number. They are the same in every start."""
    config = httpx.get(f"{server.url}/config", timeout=PATIENCE_SECONDS).json()
    return {call["api_name"]: call["id"] for call in config["dependencies"]}


class Client:
    """One visitor. It makes the same requests as `gradio_client`, without its threads."""

    def __init__(self, server: Server, endpoints: dict[str, int]) -> None:
        url = f"{server.url}/gradio_api"
        self._http = httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, verify=False)
        self._endpoints, self._session = endpoints, uuid.uuid4().hex

    def close(self) -> None:
        self._http.close()

    def upload(self, path: Path) -> dict[str, Any]:
        reply = self._http.post("/upload", files={"files": (path.name, path.read_bytes())})
        return {"path": _accepted(reply).json()[0], "meta": {"_type": "gradio.FileData"}}

    def fetch(self, endpoint: str, *data: object) -> bytes:
        """The whole answer, not yet parsed."""
        call = {"fn_index": self._endpoints[endpoint], "session_hash": self._session}
        _accepted(self._http.post("/queue/join", json={**call, "data": data}))
        events = _accepted(self._http.get("/queue/data", params={"session_hash": self._session}))
        for event in events.content.split(b"\n\n"):
            if b'"process_completed"' in event[:100]:
                if b'"success":true' not in event[-300:]:
                    raise RefusedError(json.loads(event.removeprefix(b"data: "))["output"]["error"])
                return event.removeprefix(b"data: ")
        raise httpx.ReadError("The answer was cut short.")

    def call(self, endpoint: str, *data: object) -> Any:
        return json.loads(self.fetch(endpoint, *data))["output"]["data"][0]

    def submit(self, benchmark: str, path: Path, team: str, token: str = "") -> dict[str, Any]:
        return self.call("submit", benchmark, self.upload(path), team, path.stem, token, {})

    def leaderboard(self, benchmark: str) -> list[dict[str, Any]]:
        return self.call("leaderboard", benchmark, "", "", "", "")


def _accepted(reply: httpx.Response) -> httpx.Response:
    if reply.is_error:
        raise RefusedError(f"{reply.status_code} {reply.text}")
    return reply
