"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _storage()
    _benchmarks()
    _entries()
    _scores()
    _log()


def _storage() -> None:
    _table("secrets", _key("name"), _column("value"))
    _table("files", _id(), _column("sha256"), _column("size", sa.BigInteger))
    _table(
        "chunks",
        _link("file_id", "files", primary_key=True),
        _key("position", sa.Integer),
        _column("content", sa.LargeBinary),
    )


def _benchmarks() -> None:
    _table(
        "benchmarks",
        _id(),
        _column("name", unique=True),
        _column("track"),
        _column("held_out", sa.Boolean),
        _column("measure"),
        _column("quota", sa.Integer, nullable=True),
        _column("finals", sa.Integer),
        _column("invite_only", sa.Boolean),
        _column("blind", sa.Boolean),
        _column("opens", sa.BigInteger, nullable=True),
        _column("deadline", sa.BigInteger, nullable=True),
        _column("images_from", sa.BigInteger, nullable=True),
        _column("description"),
        _column("text"),
        _column("closed", sa.BigInteger, nullable=True),
        _link("images_id", "files", nullable=True),
        _column("revision", sa.Integer),
    )
    _table(
        "editions",
        _id(),
        _link("benchmark_id", "benchmarks", index=True),
        _column("live", sa.Boolean),
        _column("data_version", sa.Integer),
        _column("scorer_version", sa.Integer),
        _column("outline", sa.JSON),
        _link("truth_id", "files"),
    )
    _table(
        "maps",
        _link("edition_id", "editions", primary_key=True),
        _key("image"),
        _column("content", sa.LargeBinary),
    )


def _entries() -> None:
    _table(
        "teams",
        _id(),
        _column("name"),
        _column("skeleton", unique=True),
        _column("token_hash", nullable=True, index=True),
        _column("login", nullable=True),
        _column("invited", sa.Boolean),
        _column("contact"),
        _column("created", sa.BigInteger),
    )
    _table(
        "entries",
        _id(),
        _link("benchmark_id", "benchmarks"),
        _link("team_id", "teams"),
        _column("method"),
        _column("card", sa.JSON),
        _column("contact"),
        _link("file_id", "files"),
        _column("suffix"),
        _column("submitted", sa.BigInteger),
        _column("spent_quota", sa.Boolean),
        _column("withdrawn", sa.Boolean),
        _column("hidden_because", nullable=True),
        _column("final", sa.Boolean),
        _column("edits", sa.Integer),
        sa.Index(None, "benchmark_id", "team_id"),
    )


def _scores() -> None:
    for name, keys, value in (
        ("image_errors", (), _column("content", sa.LargeBinary)),
        ("scores", ("part", "slice"), _column("summary", sa.JSON)),
        ("replicates", ("part", "slice", "measure"), _column("content", sa.LargeBinary)),
    ):
        edition = _link("edition_id", "editions", primary_key=True)
        entry = _link("entry_id", "entries", primary_key=True)
        _table(name, edition, *map(_key, keys), entry, value)


def _log() -> None:
    texts = map(_column, ("benchmark", "actor", "act", "detail"))
    _table("log", _id(), _column("time", sa.BigInteger), *texts)
    if op.get_bind().dialect.name == "sqlite":
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER log_no_{change} BEFORE {change} ON log "
                "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
            )
    else:
        op.execute(
            "CREATE FUNCTION log_refuse() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE EXCEPTION 'the log is append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER log_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON log "
            "EXECUTE FUNCTION log_refuse()"
        )


def _table(name: str, *parts: Any) -> None:
    op.create_table(name, *parts, sqlite_autoincrement=True)


def _column(name: str, kind: Any = sa.Text, nullable: bool = False, **options: Any) -> Any:
    return sa.Column(name, kind, nullable=nullable, **options)


def _id() -> Any:
    return _key("id", sa.Integer)


def _key(name: str, kind: Any = sa.Text) -> Any:
    return _column(name, kind, primary_key=True)


def _link(name: str, table: str, nullable: bool = False, **options: Any) -> Any:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id"), nullable=nullable, **options)
