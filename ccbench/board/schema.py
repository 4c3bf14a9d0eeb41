"""The tables. A change here needs a migration, and a new `database.SCHEMA_REVISION`.

They hold the whole home: truth, kept files, secrets and the images that visitors download.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


class Moment(sa.TypeDecorator[datetime]):
    """A time as microseconds since 1970, so that no database's time zone plays a part."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // _TICK

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _TICK


metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _table(name: str, *parts: Any) -> sa.Table:
    return sa.Table(name, metadata, *parts, sqlite_autoincrement=True)


def _column(name: str, kind: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=nullable, **options)


def _id() -> sa.Column[Any]:
    return _column("id", sa.Integer, primary_key=True)


def _link(name: str, table: str, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id"), nullable=nullable, **options)


def _key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return _column(name, kind, primary_key=True)


secrets = _table("secrets", _key("name"), _column("value", sa.Text))

# A file of any size, in chunks, so that neither writing nor reading it holds it all in memory.
files = _table("files", _id(), _column("sha256", sa.Text), _column("size", sa.BigInteger))
chunks = _table(
    "chunks",
    _link("file_id", "files", primary_key=True),
    _key("position", sa.Integer),
    _column("content", sa.LargeBinary),
)

benchmarks = _table(
    "benchmarks",
    _id(),
    _column("name", sa.Text, unique=True),
    _column("track", sa.Text),
    _column("held_out", sa.Boolean),
    _column("measure", sa.Text),
    _column("quota", sa.Integer, nullable=True),
    _column("finals", sa.Integer),
    _column("invite_only", sa.Boolean),
    _column("blind", sa.Boolean),
    _column("opens", Moment, nullable=True),
    _column("deadline", Moment, nullable=True),
    _column("images_from", Moment, nullable=True),
    _column("description", sa.Text),
    _column("text", sa.Text),
    _column("closed", Moment, nullable=True),
    _link("images_id", "files", nullable=True),
    # Every write to a board first adds one, which is also how it takes the board's lock.
    _column("revision", sa.Integer),
)

# A truth together with a scorer. Scores belong to an edition, and a board shows only its live one.
editions = _table(
    "editions",
    _id(),
    _link("benchmark_id", "benchmarks", index=True),
    _column("live", sa.Boolean),
    _column("data_version", sa.Integer),
    _column("scorer_version", sa.Integer),
    _column("outline", sa.JSON),
    _link("truth_id", "files"),
)
maps = _table(
    "maps",
    _link("edition_id", "editions", primary_key=True),
    _key("image"),
    _column("content", sa.LargeBinary),
)

teams = _table(
    "teams",
    _id(),
    _column("name", sa.Text),
    _column("skeleton", sa.Text, unique=True),
    _column("token_hash", sa.Text, nullable=True, index=True),
    _column("login", sa.Text, nullable=True),
    _column("invited", sa.Boolean),
    _column("contact", sa.Text),
    _column("created", Moment),
)

entries = _table(
    "entries",
    _id(),
    _link("benchmark_id", "benchmarks"),
    _link("team_id", "teams"),
    _column("method", sa.Text),
    _column("card", sa.JSON),
    _column("contact", sa.Text),
    _link("file_id", "files"),
    _column("suffix", sa.Text),
    _column("submitted", Moment),
    _column("spent_quota", sa.Boolean),
    _column("withdrawn", sa.Boolean),
    _column("hidden_because", sa.Text, nullable=True),
    _column("final", sa.Boolean),
    _column("edits", sa.Integer),
    sa.Index(None, "benchmark_id", "team_id"),
)


def _scored() -> tuple[sa.Column[Any], ...]:
    """The edition, its rows ("all", "public" or "private") and their slice ("" for the whole)."""
    return _link("edition_id", "editions", primary_key=True), _key("part"), _key("slice")


image_errors = _table(
    "image_errors",
    _link("edition_id", "editions", primary_key=True),
    _link("entry_id", "entries", primary_key=True),
    _column("content", sa.LargeBinary),
)
scores = _table(
    "scores",
    *_scored(),
    _link("entry_id", "entries", primary_key=True),
    _column("summary", sa.JSON),
)
replicates = _table(
    "replicates",
    *_scored(),
    _key("measure"),
    _link("entry_id", "entries", primary_key=True),
    _column("content", sa.LargeBinary),
)

# Triggers refuse every change to a row of the log.
log = _table(
    "log",
    _id(),
    _column("time", Moment),
    _column("benchmark", sa.Text),
    _column("actor", sa.Text),
    _column("act", sa.Text),
    _column("detail", sa.Text),
)
