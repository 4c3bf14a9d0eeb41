"""A backup file: every row of every table, in a form that belongs to no database.

It is a zip. `manifest.json` says what it holds. `<table>.jsonl` has a line for each row, in which
a length stands for each binary cell, and `<table>.bin` has those cells one after another.
"""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa

from ccbench.board import schema
from ccbench.board.database import SCHEMA_REVISION, Board
from ccbench.board.rules import now
from ccbench.errors import UserError

FORMAT = 1
MANIFEST = "manifest.json"
_BATCH_ROWS = 500
_BATCH_BYTES = 8 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError)
_REFUSED_ROW = (sa.exc.StatementError, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Manifest:
    """`home` is the same in all backups of one home, and in those of a home restored from them."""

    format: int
    schema: str
    home: str
    made: str
    rows: dict[str, int]

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()

    @classmethod
    def from_json(cls, text: bytes, place: str) -> "Manifest":
        try:
            fields = json.loads(text)
            later = fields["format"] > FORMAT or fields["schema"] > SCHEMA_REVISION
            manifest = None if later else cls(**fields | {"rows": dict(fields["rows"])})
        except _DAMAGE:
            raise _damaged(place) from None
        if manifest is None:
            raise UserError(f"{place}: a later release of ccbench made it. Upgrade ccbench.")
        return manifest


def is_empty(db: sa.Connection) -> bool:
    """Whether nothing has been done in this home. Secrets that nothing uses yet do not count."""
    tables = (table for table in schema.metadata.sorted_tables if table is not schema.secrets)
    return not any(db.scalar(sa.select(sa.exists().select_from(table))) for table in tables)


def write_backup(board: Board, path: Path) -> Manifest:
    """The whole home at one moment, in a file for its owner alone. No submission has to wait."""
    home = board.secret("home")
    path.touch(mode=0o600)
    with board.reading() as db, path.open("wb") as file:
        if is_empty(db):
            raise UserError(f"{board.home} holds nothing to back up. Check $CCBENCH_HOME.")
        with zipfile.ZipFile(file, "w") as archive:
            rows = {
                table.name: _dump(db, table, archive) for table in schema.metadata.sorted_tables
            }
            manifest = Manifest(FORMAT, SCHEMA_REVISION, home, now().isoformat(), rows)
            archive.writestr(MANIFEST, manifest.to_json())
        file.flush()
        os.fsync(file.fileno())
    return manifest


def _dump(db: sa.Connection, table: sa.Table, archive: zipfile.ZipFile) -> int:
    """Binary cells are stored as they are, so that one backup shares its bytes with the next."""
    at_once = 8 if _columns_of(table, sa.LargeBinary) else _BATCH_ROWS
    query = sa.select(table).order_by(*table.primary_key).execution_options(yield_per=at_once)
    count = 0
    with tempfile.SpooledTemporaryFile(_BATCH_BYTES) as lines:
        with archive.open(f"{table.name}.bin", "w", force_zip64=True) as cells:

            def encode(value: bytes | datetime) -> int | str:
                return value.isoformat() if isinstance(value, datetime) else cells.write(value)

            for row in db.execute(query).mappings():
                lines.write(json.dumps(dict(row), default=encode).encode() + b"\n")
                count += 1
        member = zipfile.ZipInfo(f"{table.name}.jsonl")
        member.compress_type = zipfile.ZIP_DEFLATED
        with archive.open(member, "w", force_zip64=True) as target:
            lines.seek(0)
            shutil.copyfileobj(lines, target)
    return count


def read_manifest(path: Path, place: str) -> Manifest:
    try:
        with zipfile.ZipFile(path) as archive:
            text = archive.read(MANIFEST)
    except (*_DAMAGE, *_REFUSED_ROW):
        raise _damaged(place) from None
    return Manifest.from_json(text, place)


def load_backup(board: Board, path: Path, place: str) -> Manifest | None:
    """Fill an empty home in one transaction. None, and no change, if it is not empty."""
    manifest = read_manifest(path, place)
    try:
        with zipfile.ZipFile(path) as archive, board.writing() as db:
            if db.dialect.name == "postgresql":
                db.exec_driver_sql("LOCK TABLE benchmarks, teams, secrets IN EXCLUSIVE MODE")
            if not is_empty(db):
                return None
            db.execute(schema.secrets.delete())
            for table in schema.metadata.sorted_tables:
                if _load(db, table, archive) != manifest.rows[table.name]:
                    raise _damaged(place)
    except UserError:
        raise
    except (*_DAMAGE, *_REFUSED_ROW):
        raise _damaged(place) from None
    return manifest


def _load(db: sa.Connection, table: sa.Table, archive: zipfile.ZipFile) -> int:
    count = 0
    with archive.open(f"{table.name}.jsonl") as lines, archive.open(f"{table.name}.bin") as cells:
        for batch in _batches(table, lines, cells):
            db.execute(table.insert(), batch)
            count += len(batch)
        if cells.read(1):
            raise ValueError("there are more binary cells than rows")
    if db.dialect.name == "postgresql" and table.autoincrement_column is not None:
        column = table.autoincrement_column
        sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
        db.execute(sa.select(sa.func.setval(sequence, sa.func.max(column))))
    return count


def _batches(table: sa.Table, lines: IO[bytes], cells: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    binary, times = _columns_of(table, sa.LargeBinary), _columns_of(table, schema.Moment)
    batch, start = [], 0
    for line in lines:
        row = json.loads(line)
        row |= {name: _cell(cells, row[name]) for name in binary if row[name] is not None}
        row |= {name: datetime.fromisoformat(row[name]) for name in times if row[name]}
        batch.append(row)
        if len(batch) == _BATCH_ROWS or cells.tell() - start > _BATCH_BYTES:
            yield batch
            batch, start = [], cells.tell()
    if batch:
        yield batch


def _cell(cells: IO[bytes], length: int) -> bytes:
    cell = cells.read(length)
    if len(cell) != length:
        raise EOFError
    return cell


def _columns_of(table: sa.Table, kind: type) -> list[str]:
    return [column.name for column in table.columns if isinstance(column.type, kind)]


def _damaged(place: str) -> UserError:
    return UserError(f"{place}: not a backup of ccbench, or a damaged one. Name another file.")
