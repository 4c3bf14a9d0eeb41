"""A made-up challenge for the trials, and the check that its database is whole."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sqlalchemy as sa

from ccbench.board import files, schema
from ccbench.board.benchmarks import add_benchmark
from ccbench.board.database import Board, connect
from ccbench.board.rules import Rules
from ccbench.board.store import open_board
from ccbench.color.arrays import Array
from ccbench.tables.predictions import write_predictions

NAME = "cup"
POSTGRES_VARIABLE = "CCBENCH_TEST_POSTGRES"


@dataclass
class Challenge:
    """A held-out board of random lights."""

    home: Path
    database: str
    lights: Array
    _numbers: Iterator[int] = field(default_factory=count)

    def open(self) -> Board:
        return open_board(self.home, self.database)

    def file(self) -> Path:
        """New predictions, with uncertainty."""
        number = next(self._numbers)
        random = np.random.default_rng(number)
        spread = random.uniform(0.02, 0.2) * random.uniform(0.2, 2, len(self.lights))
        lights = self.lights * np.exp(spread[:, None] * random.normal(size=self.lights.shape))
        return self.write(f"method-{number}.csv", lights.round(5), (40 * spread).round(3))

    def write(self, name: str, lights: Array, uncertainty: Array | None = None) -> Path:
        ids = [f"image-{row:05}" for row in range(len(lights))]
        (self.home / name).write_text(write_predictions(ids, lights, uncertainty))
        return self.home / name

    def entries(self) -> dict[int, str]:
        """Each stored entry's method. Stops the trial if any entry or team is half there."""
        with self.open() as board, board.reading() as db:
            rows = db.execute(sa.select(schema.entries)).all()
            ids = {row.id for row in rows}
            for table in (schema.scores, schema.image_errors):
                require(set(db.scalars(sa.select(table.c.entry_id))) == ids, f"whole {table.name}")
            for query, expected in (
                ("replicates WHERE measure = 'recovery.mean'", len(rows)),
                ("log WHERE act = 'submit'", len(rows)),
                ("files", len(rows) + 1),
                ("teams WHERE NOT invited AND id NOT IN (SELECT team_id FROM entries)", 0),
            ):
                require(db.scalar(sa.text(f"SELECT count(*) FROM {query}")) == expected, query)
            for row in rows:
                sent = (self.home / f"{row.method}.csv").read_bytes()
                require(
                    files.reader(db, row.file_id).read() == sent, "the kept file as it was sent"
                )
            if db.dialect.name == "sqlite":
                require(db.scalar(sa.text("PRAGMA integrity_check")) == "ok", "a sound database")
        return {row.id: row.method for row in rows}


@contextmanager
def challenge(images: int, quota: int, database: str = "") -> Iterator[Challenge]:
    """In a temporary home, and in that home's SQLite file unless a database is named."""
    with TemporaryDirectory(prefix="ccbench-trial-") as folder:
        home = Path(folder)
        lights = np.random.default_rng(0).uniform(0.3, 1, (images, 3))
        made = Challenge(home, database or f"sqlite:///{home}/board.sqlite", lights)
        with made.open() as board:
            add_benchmark(board, NAME, made.write("truth.csv", lights), Rules(quota=quota))
        yield made


@contextmanager
def postgres_database() -> Iterator[str]:
    """The URL of a new database on the throwaway server."""
    server = os.environ.get(POSTGRES_VARIABLE)
    if not server:
        raise SystemExit("This trial needs PostgreSQL: run it under .ci/postgres.")
    engine, name = connect(server), "trial_" + uuid.uuid4().hex
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED. Expected: {what}")
