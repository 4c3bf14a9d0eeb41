"""Files kept in the database, written and read a chunk at a time."""

import hashlib
import io
from typing import IO, Any

import sqlalchemy as sa

from ccbench.board.database import insert
from ccbench.board.schema import chunks, files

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


def copy_out(db: sa.Connection, file_id: int, target: IO[bytes]) -> None:
    size = db.execute(sa.select(files.c.size).where(files.c.id == file_id)).scalar_one()
    query = sa.select(chunks.c.content).where(chunks.c.file_id == file_id)
    for position in range(-(-size // CHUNK_BYTES)):
        target.write(db.execute(query.where(chunks.c.position == position)).scalar_one())


def discard(db: sa.Connection, file_id: int | None) -> None:
    db.execute(chunks.delete().where(chunks.c.file_id == file_id))
    db.execute(files.delete().where(files.c.id == file_id))


def stored_digest(db: sa.Connection, file_id: int) -> str:
    return str(db.scalar(sa.select(files.c.sha256).where(files.c.id == file_id)))
