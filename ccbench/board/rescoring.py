"""Scoring every entry again from its kept file, when the truth or the scorer has changed.

The new scores gather in an edition that nobody sees, while the board keeps running. One transaction
then swaps it in. A kill before that leaves the board as it was.
"""

import logging
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ccbench.board import files, log, scores
from ccbench.board.database import Board, UnavailableError
from ccbench.board.editions import (
    Ground,
    SupersededError,
    add_edition,
    drafted,
    ground_of,
    make_live,
)
from ccbench.board.records import (
    Benchmark,
    Edition,
    Outline,
    change_entry,
    entries_of,
    find_benchmark,
    lock_benchmark,
)
from ccbench.data.progress import progress_bar
from ccbench.errors import UserError
from ccbench.scoring.errors import Errors
from ccbench.scoring.measures import SCORER_VERSION
from ccbench.scoring.tracks import errors_of
from ccbench.tables.source import File
from ccbench.tables.truth import Truth

logger = logging.getLogger(__name__)

UNREADABLE = "This release of the scorer cannot read the entry's file."
# So few new entries are scored under the lock, or a busy board would never be caught up with.
_LAST_FEW = 3


def upgrade_scorer(board: Board, name: str) -> None:
    """Several processes may try at once, and the first to finish wins."""
    with suppress(SupersededError):
        with board.reading() as db:
            benchmark = find_benchmark(db, name)
            edition = benchmark.edition
            truth = ground_of(board, db, edition).truth
        if edition.scorer_version < SCORER_VERSION:
            logger.info("The scorer has changed: scoring the entries of %s again.", name)
            rescore(board, benchmark, truth, edition.outline)


@dataclass(frozen=True)
class _Rescoring:
    board: Board
    before: Benchmark
    edition: Edition
    ground: Ground
    changes: str

    def score(self, row: Any) -> list[scores.Scores]:
        """Nothing, for a file that can no longer be read and must not stop the others."""
        try:
            errors = self._errors(row)
        except (UnavailableError, SupersededError):
            raise
        except UserError as error:
            if not self.changes or row.hidden_because:
                return []
            raise UserError(f"{error} The truth was not changed: hide that entry first.") from None
        parts = (False, True) if self.before.closed and row.final else (False,)
        return [scores.work_out(self.ground, errors, private) for private in parts]

    def store(self, db: sa.Connection, row: Any, scored: list[scores.Scores]) -> None:
        for part in scored:
            scores.store(db, self.edition, row.id, part)

    def _errors(self, row: Any) -> Errors:
        with tempfile.NamedTemporaryFile(dir=self.board.home) as kept:
            with self.board.reading() as db:
                files.copy_out(db, row.file_id, kept)
            kept.flush()
            file = File(f"entry {row.id}{row.suffix}", Path(kept.name))
            return errors_of(self.ground.truth, file)


def rescore(
    board: Board, before: Benchmark, truth: Truth, outline: Outline, changes: str = ""
) -> int:
    """Gives the number of entries. A truth with `changes`, told in words, is a new data version."""
    version = before.edition.data_version + bool(changes)
    with drafted(board, truth, outline) as draft, board.writing() as db:
        _lock(db, before)
        edition = add_edition(db, before.id, draft, version)
    with board.reading() as db:
        _require_same(find_benchmark(db, before.name), before)
        job = _Rescoring(board, before, edition, ground_of(board, db, edition), changes)
    readable: dict[int, bool] = {}
    while True:
        with board.writing() as db:
            _lock(db, before)
            rows = db.execute(entries_of(before)).all()
            waiting = [row for row in rows if row.id not in readable]
            if not waiting or (readable and len(waiting) <= _LAST_FEW):
                for row in waiting:
                    job.store(db, row, scored := job.score(row))
                    readable[row.id] = bool(scored)
                _swap(db, job, [row for row in rows if not readable[row.id]], len(rows))
                return len(rows)
        with progress_bar() as bar:
            for row in bar.track(waiting, description="Scoring again"):
                scored = job.score(row)
                with board.writing() as db:
                    _lock(db, before)
                    job.store(db, row, scored)
                readable[row.id] = bool(scored)


def _lock(db: sa.Connection, before: Benchmark) -> None:
    _require_same(lock_benchmark(db, before.name, changing=False), before)


def _require_same(benchmark: Benchmark, before: Benchmark) -> None:
    if (benchmark.edition.id, benchmark.closed) != (before.edition.id, before.closed):
        raise SupersededError


def _swap(db: sa.Connection, job: _Rescoring, unreadable: list[Any], count: int) -> None:
    name, edition = lock_benchmark(db, job.before.name).name, job.edition
    for row in unreadable:
        change_entry(db, row.id, hidden_because=row.hidden_because or UNREADABLE)
        log.record(db, "hide", f"entry {row.id}: {UNREADABLE}", name)
        logger.warning("Entry %d of %s is hidden. %s", row.id, name, UNREADABLE)
    make_live(db, job.before.id, edition)
    versions = f"data version {edition.data_version}, scorer version {edition.scorer_version}"
    if job.changes:
        log.record(db, "correct truth", job.changes, name)
    log.record(db, "score again", f"{versions}; entries: {count}", name)
