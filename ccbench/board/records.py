"""A benchmark's row in the database, and the queries that many modules share."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from ccbench.board.names import BENCHMARK_NAME
from ccbench.board.rules import Phase, Rules, now
from ccbench.board.schema import benchmarks, editions, entries, teams
from ccbench.errors import UserError
from ccbench.tables.wording import quoted

ALL, PUBLIC, PRIVATE = "all", "public", "private"
WHOLE = ""

LISTED = sa.and_(~entries.c.withdrawn, entries.c.hidden_because.is_(None))
ENTRIES = sa.select(entries, teams.c.name.label("team")).join(teams).order_by(entries.c.id)

_LARGEST_ID = 2**31 - 1
_BENCHMARKS = (
    sa.select(benchmarks, editions)
    .join_from(benchmarks, editions)
    .where(editions.c.live)
    .order_by(benchmarks.c.id)
)
_NAMED = _BENCHMARKS.where(benchmarks.c.name == sa.bindparam("name"))


@dataclass(frozen=True)
class Outline:
    """What can be known of a truth without reading it.

    Attributes:
        parts: for each part of the rows that gets scores, the size of the whole and of its slices.
        retired: ids that a correction took out. They are neither scored nor given for training.
    """

    images: int
    training_images: int
    parts: dict[str, dict[str, int]]
    retired: list[str]


@dataclass(frozen=True)
class Edition:
    """A truth together with a scorer. Scores of two editions are never shown together."""

    id: int
    data_version: int
    scorer_version: int
    outline: Outline
    truth_id: int


@dataclass(frozen=True)
class Benchmark:
    id: int
    name: str
    track: str
    rules: Rules
    closed: datetime | None
    images_id: int | None
    revision: int
    edition: Edition

    @property
    def measure(self) -> str:
        return str(self.rules.measure)

    @property
    def phase(self) -> Phase:
        return self.rules.phase(self.closed is not None, now())


def all_benchmarks(db: sa.Connection) -> list[Benchmark]:
    return [_benchmark(row) for row in db.execute(_BENCHMARKS).mappings()]


def find_benchmark(db: sa.Connection, name: str) -> Benchmark:
    if _could_exist(name) and (row := db.execute(_NAMED, {"name": name}).mappings().first()):
        return _benchmark(row)
    names = ", ".join(benchmark.name for benchmark in all_benchmarks(db))
    first = "Make one with `ccbench benchmark add`, or submit to another's with --server URL."
    remedy = f"Choose from {names}." if names else first
    raise UserError(f"There is no benchmark {quoted(name)}. {remedy}")


def lock_benchmark(db: sa.Connection, name: str, changing: bool = True) -> Benchmark:
    """The first step of every write to a board. Other writers wait until the transaction ends.

    `changing` says that visitors will see a difference, which makes their caches stale.
    """
    if _could_exist(name):
        update = benchmarks.update().where(benchmarks.c.name == name)
        db.execute(update.values(revision=benchmarks.c.revision + int(changing)))
    return find_benchmark(db, name)


def entries_of(benchmark: Benchmark) -> sa.Select[Any]:
    """With each one's team's name, oldest first."""
    return ENTRIES.where(entries.c.benchmark_id == benchmark.id)


def find_entry(db: sa.Connection, benchmark: Benchmark, entry_id: int, *conditions: Any) -> Any:
    """An entry that fails the conditions gets the same answer as one that never was."""
    if isinstance(entry_id, int) and 0 < entry_id <= _LARGEST_ID:
        query = entries_of(benchmark).where(entries.c.id == int(entry_id), *conditions)
        if row := db.execute(query).first():
            return row
    raise UserError(
        f"{benchmark.name} has no such entry: {quoted(entry_id)}. "
        "Give the number from its receipt or its team's history, not its rank."
    )


def change_entry(db: sa.Connection, entry_id: int, **values: Any) -> None:
    db.execute(entries.update().where(entries.c.id == entry_id).values(**values))


def _could_exist(name: object) -> bool:
    return isinstance(name, str) and bool(BENCHMARK_NAME.fullmatch(name))


def _benchmark(row: sa.RowMapping) -> Benchmark:
    rules = Rules(**{field.name: row[field.name] for field in fields(Rules)})
    edition = Edition(
        row[editions.c.id],
        row["data_version"],
        row["scorer_version"],
        Outline(**row["outline"]),
        row["truth_id"],
    )
    return Benchmark(
        row[benchmarks.c.id],
        row["name"],
        row["track"],
        rules,
        row["closed"],
        row["images_id"],
        row["revision"],
        edition,
    )
