"""Kill the server during submissions: every acknowledged one stays, and none is half there.

Most of a submission's time is scoring, so half of the kills wait until SQLite's write lock is held.
"""

import argparse
import random
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from benchmarks.reliability.challenge import NAME, Challenge, challenge, require
from benchmarks.reliability.server import Client, Server, endpoints_of, serving
from ccbench.board.teams import add_team

SENDERS = 2
TEAM = "regulars"


@dataclass
class Trial:
    cup: Challenge
    token: str
    endpoints: dict[str, int]
    acknowledged: dict[int, str] = field(default_factory=dict)
    unanswered: list[Path] = field(default_factory=list)
    repeats: int = 0
    answered: threading.Event = field(default_factory=threading.Event)

    def send(self, client: Client, path: Path, team: str, token: str) -> None:
        receipt = client.submit(NAME, path, team, token)
        self.acknowledged[receipt["id"]] = path.stem
        self.repeats += receipt["repeated"]
        self.answered.set()

    def keep_sending(self, server: Server, registering: bool) -> None:
        """One sender registers a team with each file. The other sends again what got no answer."""
        with closing(Client(server, self.endpoints)) as client, suppress(httpx.TransportError):
            while registering:
                path = self.cup.file()
                self.send(client, path, path.stem, "")
            while True:
                self.unanswered = self.unanswered or [self.cup.file()]
                self.send(client, self.unanswered[0], TEAM, self.token)
                self.unanswered = []

    def kill_once(self, chance: random.Random, while_writing: bool) -> None:
        self.answered.clear()
        with serving(self.cup.home) as server, ThreadPoolExecutor(SENDERS) as pool:
            senders = [pool.submit(self.keep_sending, server, bool(n)) for n in range(SENDERS)]
            try:
                require(self.answered.wait(120), "an answer from the restarted server")
                if while_writing:
                    _await_write(self.cup.home / "board.sqlite")
                time.sleep(chance.uniform(0, 0.02 if while_writing else 0.3))
            finally:
                server.kill()
            for sender in senders:
                sender.result()


def _await_write(path: Path) -> None:
    """This connection is closed before the kill, so that it cannot tidy up after the server."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as probe:
        for _ in range(20_000):
            try:
                probe.executescript("BEGIN IMMEDIATE; ROLLBACK")
            except sqlite3.OperationalError:
                return
            time.sleep(0.002)
    require(False, "a write within 40 seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills, chance = parser.parse_args().kills, random.Random(0)
    with challenge(200, quota=10**6) as cup:
        with cup.open() as board, serving(cup.home) as server:
            trial = Trial(cup, add_team(board, TEAM), endpoints_of(server))
        for number in range(kills):
            trial.kill_once(chance, while_writing=number % 2 == 0)
            if number % 10 == 9:
                print(f"{number + 1} kills, {len(trial.acknowledged)} acknowledged", flush=True)
        with serving(cup.home) as server, closing(Client(server, trial.endpoints)) as client:
            shown = {row["id"]: row["method"] for row in client.leaderboard(NAME)}
        stored = cup.entries()
    require(shown == stored, "the board to show what is stored")
    require(trial.acknowledged.items() <= stored.items(), "every acknowledged entry")
    require(len(set(stored.values())) == len(stored), "no file entered twice")
    print(
        f"{kills} kills: {len(trial.acknowledged)} acknowledged, 0 lost, 0 half there. "
        f"Stored whole without an answer: {len(stored) - len(trial.acknowledged) + trial.repeats}, "
        f"of which {trial.repeats} were sent again and counted once."
    )


if __name__ == "__main__":
    main()
