"""Bring a database to this release's schema. One that is there already never loads Alembic."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from ccbench.board.database import SCHEMA_REVISION, WAIT_SECONDS, Board
from ccbench.errors import UserError

_POSTGRES_LOCK = 0xCCBE


def migrate(board: Board) -> None:
    with board.reading() as db:
        found = _revision(db)
    if found == SCHEMA_REVISION:
        return
    if found and found > SCHEMA_REVISION:
        raise UserError("A later release of ccbench made this board's database. Upgrade ccbench.")

    from alembic import command
    from alembic.config import Config

    if board.engine.dialect.name == "sqlite":
        _use_write_ahead_log(str(board.engine.url.database))
    config = Config()
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with board.writing() as db:
        if db.dialect.name == "postgresql":
            db.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
        config.attributes["connection"] = db
        command.upgrade(config, "head")


def _revision(db: sa.Connection) -> str | None:
    if not sa.inspect(db).has_table("alembic_version"):
        return None
    revision: str | None = db.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision


def _use_write_ahead_log(path: str) -> None:
    """The file keeps this mode. SQLite does not wait for the lock that the switch needs."""
    give_up = time.monotonic() + WAIT_SECONDS
    with closing(sqlite3.connect(path)) as connection:
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    raise UserError(f"{path}: {error}. Check the disk, and try again.") from None
                time.sleep(0.05)
