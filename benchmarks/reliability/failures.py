"""A full disk and a lost database connection: each gives a clear error, and the app recovers.

The disk is a small tmpfs in a mount namespace of the trial's own, which `unshare` makes.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from benchmarks.reliability.challenge import NAME, Challenge, challenge, postgres_database, require
from benchmarks.reliability.server import Client, RefusedError, endpoints_of, serving
from ccbench.board.teams import add_team

TEAM = "regulars"
DISK_MEGABYTES = 300


def refusal(job: Callable[[], object], cup: Challenge, cause: str) -> str:
    try:
        job()
    except RefusedError as error:
        secrets = (str(cup.home), "Traceback", "sqlite", "psycopg", "127.0.0.1")
        require(cause in str(error), f"a message with {cause!r}, not: {error}")
        require(not any(secret in str(error) for secret in secrets), f"discretion: {error}")
        return str(error)
    raise SystemExit("FAILED. Expected: a refusal")


def fill(path: Path) -> None:
    room = shutil.disk_usage(path.parent).free
    require(room <= DISK_MEGABYTES * 2**20, "the trial's own small disk")
    with path.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, room)


def full_disk(disk: Path) -> None:
    """The database and the uploads share the disk. The files to send lie elsewhere."""
    with challenge(2000, 100, f"sqlite:///{disk}/board.sqlite") as cup:
        with cup.open() as board:
            token = add_team(board, TEAM)
        with serving(disk, "", "--upload-mb", "1") as server:
            client = Client(server, endpoints_of(server))
            client.submit(NAME, cup.file(), TEAM, token)
            path = cup.file()
            uploaded = client.upload(path)
            fill(disk / "ballast")

            def send() -> dict[str, int]:
                return client.call("submit", NAME, uploaded, TEAM, path.stem, token, {})

            print("Full disk, storing:", refusal(send, cup, "disk is full"))
            print("Full disk, uploading:", refusal(lambda: client.upload(cup.file()), cup, "full"))
            require(len(client.leaderboard(NAME)) == 1, "a board that can still be read")
            (disk / "ballast").unlink()
            require(send()["quota_left"] == 98, "recovery, with no quota spent on the failures")
            require(server.health() == 200, "a healthy server")
        require(len(cup.entries()) == 2, "two whole entries")
    print("Full disk: the board stayed readable, and took the file once there was room.")


class Relay:
    """Stands between the server and its PostgreSQL, and can cut the line."""

    def __init__(self, url: sa.URL) -> None:
        self._target = (str(url.host), int(url.port or 5432))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets: list[socket.socket] = []
        self.url = url.set(port=self._listener.getsockname()[1]).render_as_string(False)
        self.down = False
        self.cut_on: bytes | None = None
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        self.down, self.cut_on = True, None
        for end in list(self._sockets):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        while True:
            near, _ = self._listener.accept()
            if self.down:
                near.close()
                continue
            far = socket.create_connection(self._target)
            self._sockets += [near, far]
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(2**16):
                if self.cut_on and self.cut_on in data:
                    return self.cut()
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)
        return None


def lost_connection(database: str) -> None:
    relay = Relay(sa.make_url(database))
    with challenge(400, 100, database) as cup, serving(cup.home, relay.url) as server:
        with cup.open() as board:
            token = add_team(board, TEAM)
        client, path = Client(server, endpoints_of(server)), cup.file()

        def send() -> dict[str, int]:
            return client.submit(NAME, path, TEAM, token)

        relay.cut_on = b"INSERT INTO replicates"
        print("Line cut inside a submission:", refusal(send, cup, "does not answer"))
        refusal(lambda: client.leaderboard(NAME), cup, "does not answer")
        require(server.health() == 503, "/healthz to say 503")
        require(not cup.entries(), "nothing of the cut submission")
        relay.down = False
        require(send()["quota_left"] == 99, "recovery, with no quota spent on the failure")
        relay.cut()
        relay.down = False
        require(len(client.leaderboard(NAME)) == 1, "no error from connections that died idle")
        require(server.health() == 200 and len(cup.entries()) == 1, "a healthy server")
    print("Lost connection: /healthz said 503, and the first call afterwards succeeded.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--disk", type=Path, help=argparse.SUPPRESS)
    if disk := parser.parse_args().disk:
        return full_disk(disk)
    with postgres_database() as database:
        lost_connection(database)
    with tempfile.TemporaryDirectory() as folder:
        again = [sys.executable, "-m", "benchmarks.reliability.failures", "--disk", folder]
        mount = f'mount -t tmpfs -o size={DISK_MEGABYTES}m tmpfs "$0" && exec "$@"'
        mounted = ["sh", "-c", mount, folder, *again]
        raise SystemExit(subprocess.call(["unshare", "--map-root-user", "--mount", *mounted]))


if __name__ == "__main__":
    main()
