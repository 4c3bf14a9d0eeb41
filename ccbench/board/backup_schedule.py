"""For a host whose disk does not last: the home comes back at start, and is saved as it changes."""

import hashlib
import logging
import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from ccbench.board import schema
from ccbench.board.backup import NoBackupError, NotEmptyError, back_up, restore
from ccbench.board.database import Board
from ccbench.data.hub import is_hub
from ccbench.errors import UserError

logger = logging.getLogger(__name__)

DEFAULT_MINUTES = 5.0
# Whatever else is written, one of these changes with it: a board's row counts its revisions.
_WITNESSES = (schema.benchmarks, schema.teams, schema.secrets, schema.log)


@contextmanager
def keep_backed_up(board: Board) -> Iterator[None]:
    """Restore an empty home from $CCBENCH_BACKUP, then save it there on a schedule and at the end.

    A backup that cannot be fetched stops the start: an empty board must not take its place.
    """
    place = os.environ.get("CCBENCH_BACKUP")
    if not place:
        if os.environ.get("SPACE_ID") and not os.environ.get("CCBENCH_DATABASE_URL"):
            logger.warning("A Space loses its disk at each restart. Set $CCBENCH_BACKUP.")
        yield
        return
    seconds, stop = 60 * _minutes(), threading.Event()
    saver = _Saver(board, place, _fingerprint(board) if _restored(board, place) else None)
    thread = threading.Thread(target=saver.run, args=(seconds, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        saver.save()


def _minutes() -> float:
    text = os.environ.get("CCBENCH_BACKUP_MINUTES") or DEFAULT_MINUTES
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise UserError(f"$CCBENCH_BACKUP_MINUTES is {text!r}. Give a number above 0, such as 5.")


def _restored(board: Board, place: str) -> bool:
    if is_hub(place):
        from ccbench.board.backup_hub import HubBackup

        HubBackup.at(place).require_private()
    with suppress(NoBackupError, NotEmptyError):
        logger.info("Restored the backup of %s.", restore(board, place).made)
        return True
    return False


class _Saver:
    def __init__(self, board: Board, place: str, saved: str | None) -> None:
        self._board, self._place, self._saved = board, place, saved

    def run(self, seconds: float, stop: threading.Event) -> None:
        while not stop.wait(seconds):
            self.save()

    def save(self) -> None:
        """If anything has changed. A failure is logged, and the next turn tries again."""
        try:
            state = _fingerprint(self._board)
            if state != self._saved:
                back_up(self._board, self._place)
                self._saved = state
                logger.info("Backed up.")
        except Exception as error:  # The schedule has to outlive whatever one turn meets.
            cause = error if isinstance(error, UserError) else getattr(error, "strerror", None)
            logger.error("The backup failed: %s", cause or type(error).__name__)


def _fingerprint(board: Board) -> str:
    digest = hashlib.sha256()
    with board.reading() as db:
        for table in _WITNESSES:
            rows = db.execute(sa.select(table).order_by(*table.primary_key))
            digest.update(repr([tuple(row) for row in rows]).encode())
    return digest.hexdigest()
