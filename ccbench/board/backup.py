"""Saving a whole home to a file or to the Hub, and bringing it back into an empty one."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ccbench.board.backup_file import Manifest, is_empty, load_backup, read_manifest, write_backup
from ccbench.board.database import Board
from ccbench.board.log import REMOVAL, read_log
from ccbench.board.store import upgrade_scores
from ccbench.data.hub import is_hub
from ccbench.errors import UserError
from ccbench.files import replacing

logger = logging.getLogger(__name__)


class NoBackupError(UserError):
    def __init__(self, place: str) -> None:
        super().__init__(f"{place}: there is no backup there. Check the name.")


class NotEmptyError(UserError):
    def __init__(self) -> None:
        super().__init__(
            "This home is not empty, and a restore replaces nothing. Set $CCBENCH_HOME to a new "
            "folder, or $CCBENCH_DATABASE_URL to a new database."
        )


def back_up(board: Board, place: str) -> Manifest:
    """Save to a file or to `hf://datasets/...`. Only a backup of this same home is replaced."""
    return _to_hub(board, place) if is_hub(place) else _to_file(board, place)


def restore(board: Board, place: str) -> Manifest:
    """Bring a backup into an empty home: all of it, or nothing."""
    with board.reading() as db:
        if not is_empty(db):
            raise NotEmptyError
    with _work_folder(board) as work:
        manifest = load_backup(board, _local_file(place, work), place)
    if manifest is None:
        raise NotEmptyError
    upgrade_scores(board)
    return manifest


def _local_file(place: str, work: Path) -> Path:
    file: Path | None = Path(place).expanduser()
    if is_hub(place):
        from ccbench.board.backup_hub import HubBackup

        file = HubBackup.at(place).download(work)
    if file is None or not file.exists():
        raise NoBackupError(place)
    return file


def _to_file(board: Board, place: str) -> Manifest:
    path = Path(place).expanduser()
    if place.endswith("/"):
        raise UserError(f"{place} names a folder. Name a file, such as {place}board.zip.")
    with replacing(path) as partial:
        earlier = read_manifest(path, place) if path.exists() and path.stat().st_size else None
        manifest = write_backup(board, partial)
        if lost := _entries_lost(board, place, earlier, manifest):
            raise UserError(f"{place} has {lost} more entries than this home. Name another file.")
    return manifest


def _to_hub(board: Board, place: str) -> Manifest:
    from ccbench.board.backup_hub import HubBackup

    target = HubBackup.at(place)
    with _work_folder(board) as work:
        manifest = write_backup(board, work / "new.zip")
        target.require_private()
        if lost := _entries_lost(board, place, target.manifest(work), manifest):
            logger.warning(
                "The last backup has %d more entries than this home. It stays in the history.", lost
            )
        target.upload(work / "new.zip", manifest)
    return manifest


def _entries_lost(board: Board, place: str, earlier: Manifest | None, manifest: Manifest) -> int:
    """A home with fewer entries is an older copy, unless it has since removed a board."""
    if earlier is None:
        return 0
    if earlier.home != manifest.home:
        raise UserError(f"{place} holds the backup of another home. Name another place.")
    if any(act.act == REMOVAL for act in read_log(board)[earlier.rows["log"] :]):
        return 0
    return max(earlier.rows["entries"] - manifest.rows["entries"], 0)


@contextmanager
def _work_folder(board: Board) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=board.home) as folder:
        yield Path(folder)
