"""A board of 1,000 entries on 10,000 images, read by 20 clients while files and photos arrive.

The readers never pause. They take turns of a few seconds at the leaderboard and at an endpoint of
the same server that does nothing, so both meet the same load.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks.reliability.challenge import NAME, Challenge, challenge, require
from benchmarks.reliability.filling import fill
from benchmarks.reliability.server import Client, Server, endpoints_of, serving
from ccbench.board import teams

IMAGES, READERS, TEAM = 10_000, 20, "regulars"
TURN_SECONDS, PAUSE_SECONDS = 5, 2
CALLS = {"empty": (), "leaderboard": (NAME, "", "", "", "")}


def add_empty_endpoint() -> None:
    import gradio as gr

    from webapp import server
    from webapp.page import READING

    build_page = server.build_page

    def with_empty_endpoint(site: object) -> gr.Blocks:
        with build_page(site) as page:
            gr.Button(visible=False).click(lambda: None, api_name="empty", **READING)
        return page

    server.build_page = with_empty_endpoint


@dataclass
class Load:
    cup: Challenge
    server: Server
    token: str
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._endpoints = endpoints_of(self.server)
        self._photo = _photo(self.cup.home)

    def client(self) -> "closing[Client]":
        return closing(Client(self.server, self._endpoints))

    def timed(self, kind: str, job: Callable[..., object], *arguments: object) -> None:
        start = time.perf_counter()
        try:
            job(*arguments)
        except Exception as error:
            self.errors.append(f"{kind}: {error!r}")
        self.seconds[kind].append(time.perf_counter() - start)

    def read_in_turns(self, end: float) -> None:
        """A turn starts when the last one's calls have all ended, so none is slowed by them."""

        def read(client: Client, kind: str, until: float) -> None:
            while time.monotonic() < until:
                self.timed(kind, client.fetch, kind, *CALLS[kind])

        with ExitStack() as stack, ThreadPoolExecutor(READERS) as pool:
            clients = [stack.enter_context(self.client()) for _ in range(READERS)]
            while time.monotonic() < end:
                for kind in CALLS:
                    until = time.monotonic() + TURN_SECONDS
                    list(pool.map(read, clients, [kind] * READERS, [until] * READERS))

    def submit(self, client: Client) -> None:
        self.timed("submission", client.submit, NAME, self.cup.file(), TEAM, self.token)

    def correct(self, client: Client) -> None:
        options = ("", False, False, "", None, None, None, 1.0)
        self.timed("photo", lambda: client.fetch("correct", client.upload(self._photo), *options))

    def submission_seconds(self) -> float:
        """The median of several, with nothing else going on."""
        with self.client() as client:
            for _ in range(8):
                self.submit(client)
        return median(self.seconds.pop("submission")[1:])

    def run(self, minutes: float) -> list[float]:
        """Gives the server's memory, second by second."""

        def repeat(step: Callable[[Client], None]) -> None:
            with self.client() as client:
                while time.monotonic() < end:
                    step(client)
                    time.sleep(PAUSE_SECONDS)

        with self.client() as client:
            self.correct(client)
            client.leaderboard(NAME)
        self.seconds.clear()
        end, memory = time.monotonic() + 60 * minutes, []
        with ThreadPoolExecutor(3) as pool:
            running = [pool.submit(repeat, step) for step in (self.submit, self.correct)]
            running.append(pool.submit(self.read_in_turns, end))
            while not all(job.done() for job in running):
                memory.append(self.server.megabytes())
                time.sleep(1)
        for job in running:
            job.result()
        return memory


def _photo(folder: Path) -> Path:
    """12 megapixels of soft colour."""
    colors = np.random.default_rng(0).integers(30, 220, (30, 40, 3), dtype=np.uint8)
    Image.fromarray(colors).resize((4000, 3000), Image.Resampling.BICUBIC).save(
        folder / "photo.jpg"
    )
    return folder / "photo.jpg"


def report(load: Load, memory: list[float], few: float, many: float) -> None:
    slow = {kind: float(np.quantile(times, 0.95)) for kind, times in load.seconds.items()}
    for kind, times in sorted(load.seconds.items()):
        print(f"{kind}: {len(times):,} calls, median {median(times):.3f} s, Q95 {slow[kind]:.3f} s")
    fifths = [float(np.median(part)) for part in np.array_split(memory, 5)]
    print("Memory in each fifth of the run, MB:", *(f"{value:.0f}" for value in fifths))
    print(f"A submission alone: {few:.3f} s at 100 entries, {many:.3f} s at 1,000")
    print(f"Leaderboard over empty, at Q95: {slow['leaderboard'] / slow['empty']:.2f}")
    print(f"Errors: {len(load.errors)}", *load.errors[:3], sep="\n")
    require(not load.errors, "no errors")
    require(many <= 2 * few, "a submission within twice its time at 100 entries")
    require(slow["leaderboard"] <= 3 * slow["empty"], "the leaderboard within 3 times")
    require(fifths[-1] <= 1.1 * fifths[1], "memory within a tenth of that after the warm-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    with challenge(IMAGES, quota=10**6) as cup:
        with cup.open() as board:
            token = teams.add_team(board, TEAM)
        fill(cup, 100)
        options = ("--photos-per-hour", "100000")
        with serving(cup.home, "", *options, prepare=add_empty_endpoint) as server:
            load = Load(cup, server, token)
            few = load.submission_seconds()
            fill(cup, 900)
            many = load.submission_seconds()
            memory = load.run(minutes)
    report(load, memory, few, many)


if __name__ == "__main__":
    main()
