"""Files kept in the database, written and read a chunk at a time."""

import hashlib
import io
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

import sqlalchemy as sa

from ccbench.board.database import Board, insert
from ccbench.board.schema import chunks, files
from ccbench.errors import UserError

# Part of the stored format: a position times this is an offset.
CHUNK_BYTES = 2**20


def digest(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def keep(db: sa.Connection, file: IO[bytes]) -> int:
    """Store the whole of an open file, and give its id."""
    file_id = insert(db, files, sha256=digest(file), size=file.seek(0, io.SEEK_END))
    file.seek(0)
    for position, content in enumerate(iter(lambda: file.read(CHUNK_BYTES), b"")):
        db.execute(chunks.insert(), {"file_id": file_id, "position": position, "content": content})
    return file_id


def reader(db: sa.Connection, file_id: int) -> IO[bytes]:
    """A stored file, to read and seek in while the transaction lasts."""
    return io.BufferedReader(_Stored(lambda: nullcontext(db), file_id), CHUNK_BYTES)


def lasting_reader(board: Board, file_id: int) -> IO[bytes]:
    """One that outlasts any transaction. A stored file never changes, though it may be deleted."""
    return io.BufferedReader(_Stored(board.reading, file_id), CHUNK_BYTES)


def copy_out(db: sa.Connection, file_id: int, target: IO[bytes]) -> None:
    shutil.copyfileobj(reader(db, file_id), target, CHUNK_BYTES)


def discard(db: sa.Connection, file_id: int | None) -> None:
    db.execute(chunks.delete().where(chunks.c.file_id == file_id))
    db.execute(files.delete().where(files.c.id == file_id))


def stored_digest(db: sa.Connection, file_id: int) -> str:
    return str(db.scalar(sa.select(files.c.sha256).where(files.c.id == file_id)))


class _Stored(io.RawIOBase):
    def __init__(
        self, reading: Callable[[], AbstractContextManager[sa.Connection]], file_id: int
    ) -> None:
        self._reading, self._id, self._at = reading, file_id, 0
        self._size: int = self._fetch(sa.select(files.c.size).filter_by(id=file_id))

    def _fetch(self, query: sa.Select[Any]) -> Any:
        with self._reading() as db:
            if (value := db.scalar(query)) is None:
                raise UserError("The organiser has just replaced or removed that file. Try again.")
        return value

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def readinto(self, buffer: Any) -> int:
        if self._at >= self._size:
            return 0
        position, start = divmod(self._at, CHUNK_BYTES)
        query = sa.select(chunks.c.content).filter_by(file_id=self._id, position=position)
        piece = self._fetch(query)[start : start + len(buffer)]
        buffer[: len(piece)] = piece
        self._at += len(piece)
        return len(piece)
