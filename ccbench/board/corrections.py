"""Scoring every entry again from its kept file, when the truth or the scorer has changed.

The new scores gather in an edition that nobody sees, while the board keeps running. One transaction
then swaps it in. A kill before that leaves the board as it was.
"""

import logging
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from ccbench.board import admission, files, log, scores
from ccbench.board.database import Board, UnavailableError
from ccbench.board.editions import Ground, SupersededError, add_edition, ground_of, make_live
from ccbench.board.parts import hold_out, outline_of
from ccbench.board.records import (
    Benchmark,
    Edition,
    Outline,
    change_entry,
    entries_of,
    find_benchmark,
    lock_benchmark,
)
from ccbench.errors import UserError
from ccbench.scoring.errors import Errors
from ccbench.scoring.measures import SCORER_VERSION
from ccbench.scoring.tracks import errors_of, track_of
from ccbench.tables.source import File
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted, examples

logger = logging.getLogger(__name__)

UNREADABLE = "This release of the scorer cannot read the entry's file."
# So few new entries are scored under the lock, or a busy board would never be caught up with.
_LAST_FEW = 3


def correct_truth(board: Board, name: str, truth: Truth, drop_missing: bool = False) -> int:
    """Replace a board's truth, and give the number of entries that were scored again.

    Images can be dropped, but none added. A split that was drawn in secret stays as it is.
    """
    with board.reading() as db:
        benchmark = find_benchmark(db, name)
        admission.require_scorer(benchmark)
        old = ground_of(board, db, benchmark.edition).truth
    _require_fit(benchmark, old, truth)
    retired = old.take(~_among(old, truth))
    gone = sorted(set(retired.ids) - set(benchmark.edition.outline.retired))
    if gone and not drop_missing:
        raise UserError(
            f"{truth.name} lacks {counted(len(gone), 'image')} of {name} ({examples(gone)}). "
            "Add them, or drop them from the board for good with --drop-missing."
        )
    if benchmark.rules.held_out:
        truth = hold_out(truth, earlier=old)
    truth = _with_retired(truth, retired)
    outline = outline_of(truth, benchmark.rules, sorted(retired.ids))
    return _rescore(board, benchmark, truth, outline, benchmark.edition.data_version + 1)


def upgrade_scorer(board: Board, name: str) -> None:
    """Several processes may try at once, and the first to finish wins."""
    with suppress(SupersededError):
        with board.reading() as db:
            benchmark = find_benchmark(db, name)
            edition = benchmark.edition
            truth = ground_of(board, db, edition).truth
        if edition.scorer_version < SCORER_VERSION:
            logger.info("The scorer has changed: scoring the entries of %s again.", name)
            _rescore(board, benchmark, truth, edition.outline, edition.data_version)


@dataclass(frozen=True)
class _Rescoring:
    board: Board
    before: Benchmark
    edition: Edition
    ground: Ground

    def score(self, row: Any) -> list[scores.Scores]:
        """Nothing, for a file that can no longer be read and must not stop the others."""
        try:
            errors = self._errors(row)
        except (UnavailableError, SupersededError):
            raise
        except UserError as error:
            if self.edition.data_version == self.before.edition.data_version or row.hidden_because:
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


def _rescore(board: Board, before: Benchmark, truth: Truth, outline: Outline, version: int) -> int:
    with board.writing() as db:
        edition = add_edition(db, before.id, truth, outline, version)
    with board.writing() as db:
        _lock(db, before)
        job = _Rescoring(board, before, edition, ground_of(board, db, edition))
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
        for row in waiting:
            scored = job.score(row)
            with board.writing() as db:
                _lock(db, before)
                job.store(db, row, scored)
            readable[row.id] = bool(scored)


def _lock(db: sa.Connection, before: Benchmark) -> None:
    benchmark = lock_benchmark(db, before.name, changing=False)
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
    log.record(db, "score again", f"{versions}; entries: {count}", name)


def _among(truth: Truth, other: Truth) -> Any:
    ids = set(other.ids)
    return np.array([image in ids for image in truth.ids])


def _require_fit(benchmark: Benchmark, old: Truth, new: Truth) -> None:
    if (track := track_of(new).name) != benchmark.track:
        raise UserError(
            f"{new.name} is of the {track} track, and {benchmark.name} of the {benchmark.track} "
            "track. Add a new board for it."
        )
    added = new.scored().ids[~_among(new.scored(), old.scored())].tolist()
    if added:
        raise UserError(
            f"{new.name}: {benchmark.name} does not score {counted(len(added), 'image')} of it "
            f"({examples(added)}), and no kept file has to cover them. Mark training rows train "
            "in a split column; new images need a new board."
        )


def _with_retired(truth: Truth, retired: Truth) -> Truth:
    """Marked train, they stay known: a file that still covers them is not refused."""
    if not len(retired):
        return truth
    cells = {"split": np.full(len(truth), "test", dtype=object), **truth.columns}
    columns = {
        name: np.append(column, ["train" if name == "split" else ""] * len(retired))
        for name, column in cells.items()
    }
    ids, lights = np.append(truth.ids, retired.ids), np.concatenate([truth.lights, retired.lights])
    whole = replace(truth, ids=ids, lights=lights, columns=columns)
    if (new_maps := truth.maps) and (old_maps := retired.maps):
        gone = set(retired.ids)
        return replace(whole, maps=lambda image: (old_maps if image in gone else new_maps)(image))
    return whole
