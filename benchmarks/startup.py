"""From `ccbench serve` to a healthy board, on an empty home and on a used one."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.harness import Comparison, seconds

_PATIENCE_SECONDS = 300


def run(work: Path, data: Path) -> Iterator[Comparison]:
    command = [sys.executable, "-c", "import gradio"]
    gradio = seconds(lambda: subprocess.run(command, check=True), repeats=3)
    first = min(_start(work / f"home-{number}") for number in range(2))
    later = min(_start(work / "home-0") for _ in range(2))
    for what, ours, times in (("First start", first, 5), ("Later start", later, 2)):
        yield Comparison(what, ours, "s", "importing gradio", gradio, f"at most {times} times")


def _start(home: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {name: value for name, value in os.environ.items() if "CCBENCH" not in name}
    command = [sys.executable, "-m", "ccbench", "serve", "--port", str(port)]
    start = time.perf_counter()
    with subprocess.Popen(
        command, env=environment | {"CCBENCH_HOME": str(home)}, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while not _is_healthy(port):
                if server.poll() is not None or time.perf_counter() - start > _PATIENCE_SECONDS:
                    raise RuntimeError("the server did not start")
                time.sleep(0.05)
            return time.perf_counter() - start
        finally:
            server.kill()


def _is_healthy(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_SECONDS)
    with suppress(OSError), closing(connection):
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
