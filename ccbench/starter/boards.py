"""The boards of rendered scenes that an empty home gets: a first start needs no download."""

import logging
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ccbench.board.benchmarks import NameTakenError, add_benchmark
from ccbench.board.database import Board
from ccbench.board.records import all_benchmarks
from ccbench.board.rules import Rules

logger = logging.getLogger(__name__)

_RENDERED = "Its still lifes are rendered from spectra, not photographed."


@dataclass(frozen=True)
class _Starter:
    splits: dict[str, int]
    description: str
    mixed: bool = False

    @property
    def held_out(self) -> bool:
        return "private" in self.splits


_STARTERS = {
    "starter": _Starter(
        {"train": 200, "public": 300, "private": 300},
        f"A held-out board to try things on. {_RENDERED} They differ in each installation.",
    ),
    "starter-open": _Starter(
        {"train": 40, "test": 120},
        f"An open board, which shows every image's error. {_RENDERED}",
    ),
    "starter-mixed": _Starter(
        {"train": 12, "test": 36},
        f"A window and a lamp light each scene, and each pixel's light is scored. {_RENDERED}",
        mixed=True,
    ),
}


def ensure_starter(board: Board) -> None:
    """Make the starter boards that are missing, unless the home has boards of its own.

    Each is added in one transaction, so a start that was killed is completed by the next.
    """
    if not _missing(board):
        return
    work = board.home / "starter-in-progress"
    with FileLock(board.home / "starter.lock"):
        for name in _missing(board):
            logger.info("Rendering %s and running its baselines.", name)
            shutil.rmtree(work, ignore_errors=True)  # What a killed start left.
            try:
                # Another machine that shares the database may be quicker.
                with suppress(NameTakenError):
                    _add(board, name, work / name)
            finally:
                shutil.rmtree(work, ignore_errors=True)


def _missing(board: Board) -> list[str]:
    with board.reading() as db:
        names = {benchmark.name for benchmark in all_benchmarks(db)}
    return [] if names - _STARTERS.keys() else [name for name in _STARTERS if name not in names]


def _add(board: Board, name: str, work: Path) -> None:
    from ccbench.starter.baselines import run_baselines
    from ccbench.starter.scenes import rendered_dataset

    starter = _STARTERS[name]
    seed = board.secret("starter seed") if starter.held_out else name
    dataset = rendered_dataset(name, seed, starter.splits, starter.mixed, work / "scenes")
    entries = run_baselines(dataset, work / "entries")
    rules = Rules(held_out=starter.held_out, description=starter.description)
    add_benchmark(board, name, dataset, rules, images=True, entries=entries)
