"""Connections and transactions, which behave alike on SQLite and PostgreSQL."""

import logging
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from ccbench.board import schema
from ccbench.board.memo import Memo
from ccbench.errors import UserError

logger = logging.getLogger(__name__)

SCHEMA_REVISION = "0001"
WAIT_SECONDS = 60
CONNECT_SECONDS = 10
_POSTGRES_DISK_FULL = "53100"
_SQLITE_JOURNAL_BYTES = 64 * 2**20
# A writer waits only so long for a lock, and the server finds out if a lock's holder has vanished.
_POSTGRES_WRITING = (
    f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s'; SET LOCAL tcp_keepalives_idle = 20; "
    "SET LOCAL tcp_keepalives_interval = 5; SET LOCAL tcp_keepalives_count = 4"
)


class UnavailableError(UserError):
    """The database cannot be used now. The message is fit for a visitor."""


@dataclass(frozen=True)
class Board:
    """An open database. Threads can share one."""

    engine: sa.Engine
    home: Path
    memo: Memo = field(default_factory=Memo)

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that sees the database at one moment, and holds up no writer."""
        return self._transaction(writing=False)

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that is on the disk, whole, once the block has ended."""
        return self._transaction(writing=True)

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as db:
                if db.dialect.name == "postgresql" and not writing:
                    db.execution_options(isolation_level="REPEATABLE READ")
                with db.begin():
                    if db.dialect.name == "sqlite":
                        db.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
                    elif writing:
                        db.exec_driver_sql(_POSTGRES_WRITING)
                    yield db
        except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
            raise _unavailable(getattr(error, "orig", error)) from error

    def secret(self, name: str) -> str:
        """256 random bits in hexadecimal, made on first use and kept for good."""
        query = sa.select(schema.secrets.c.value).where(schema.secrets.c.name == name)
        with self.reading() as db:
            if value := db.scalar(query):
                return str(value)
        with self.writing() as db:
            new = upsert(db, schema.secrets).values(name=name, value=secrets.token_hex(32))
            db.execute(new.on_conflict_do_nothing())
            return str(db.scalar(query))

    def check(self) -> None:
        """Raise `UnavailableError` unless the database answers."""
        with self.reading() as db:
            db.scalar(sa.select(sa.func.count()).select_from(schema.benchmarks))

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def upsert(db: sa.Connection, table: sa.Table) -> Any:
    """An INSERT that has the `on_conflict_...` methods."""
    if db.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def insert(db: sa.Connection, table: sa.Table, **values: Any) -> int:
    """Add a row, and give its id."""
    return int(db.execute(table.insert().returning(table.c.id), values).scalar_one())


def connect(address: str | sa.URL) -> sa.Engine:
    """An engine for a database's URL. No message repeats the URL, which may hold a password."""
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite(url)
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgresql(url)
    raise UserError(
        "$CCBENCH_DATABASE_URL names no database that ccbench can use. "
        "Write it as postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    )


def _sqlite(url: sa.URL) -> sa.Engine:
    path = Path(str(url.database))
    if not path.exists():
        path.touch(mode=0o600)
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        max_overflow=-1,
        connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for setting in (
            "synchronous = FULL",
            "foreign_keys = ON",
            f"journal_size_limit = {_SQLITE_JOURNAL_BYTES}",
        ):
            connection.execute(f"PRAGMA {setting}")

    return engine


def _postgresql(url: sa.URL) -> sa.Engine:
    patience = {"connect_timeout": CONNECT_SECONDS, "tcp_user_timeout": 1000 * WAIT_SECONDS}
    try:
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            pool_timeout=WAIT_SECONDS,
            connect_args={key: value for key, value in patience.items() if key not in url.query},
        )
    except ImportError:
        raise UserError("PostgreSQL needs a driver: pip install 'ccbench[postgres]'.") from None


def _unavailable(error: BaseException) -> UnavailableError:
    """Only the error's code is logged: its text can hold a path or an address."""
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    logger.warning("The database failed (%s).", code or type(error).__name__)
    if code in ("SQLITE_FULL", _POSTGRES_DISK_FULL) or str(code).startswith("SQLITE_IOERR"):
        return UnavailableError(
            "The board's disk is full or cannot be written, so nothing was stored. "
            "Try again once the organiser has made room."
        )
    return UnavailableError(
        "The board's database does not answer. Try again shortly: "
        "a file that is sent twice counts once."
    )
