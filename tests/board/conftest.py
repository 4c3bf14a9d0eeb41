import os
import uuid
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from ccbench.board import visitor
from ccbench.board.benchmarks import add_benchmark
from ccbench.board.database import Board, connect
from ccbench.board.rules import Rules
from ccbench.board.store import open_board
from ccbench.board.submitting import submit
from ccbench.board.teams import Caller
from ccbench.scoring import bootstrap
from ccbench.tables.predictions import write_predictions
from ccbench.tables.truth import Truth, write_truth


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    """These tests are about the board, and resampling would be most of their time."""
    monkeypatch.setattr(bootstrap, "resample_count", lambda images: 80)


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, tmp_path):
    """Makes empty databases, and gives each one's URL."""
    if request.param == "sqlite":
        yield lambda: f"sqlite:///{tmp_path / uuid.uuid4().hex}.sqlite"
        return
    server = os.environ.get("CCBENCH_TEST_POSTGRES")
    if not server:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run under .ci/postgres")
    engine, names = connect(server), []

    def create():
        names.append("test_" + uuid.uuid4().hex)
        admin.exec_driver_sql(f"CREATE DATABASE {names[-1]}")
        return sa.make_url(server).set(database=names[-1]).render_as_string(hide_password=False)

    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as admin:
        yield create
        for name in names:
            admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@dataclass
class Contest:
    """A board named "cup", and short ways to take part in it."""

    board: Board
    url: str
    folder: Path
    truth: Truth = None

    def __post_init__(self):
        self.tokens, self._numbers = {}, count(1)

    @staticmethod
    def labels(train=5, public=40, private=40, seed=0, **columns):
        split = ["train"] * train + ["public"] * public + ["private"] * private
        ids = np.array([f"i{row:04}" for row in range(len(split))], dtype=object)
        truth = Truth("truth", ids, np.random.default_rng(seed).uniform(0.3, 1, (len(ids), 3)))
        for name, cells in {"split": split, **columns}.items():
            truth = truth.with_column(name, cells)
        return truth

    def write(self, text):
        path = self.folder / f"file{next(self._numbers)}.csv"
        path.write_text(text)
        return path

    def add(self, truth=None, name="cup", **rules):
        self.truth = self.labels() if truth is None else truth
        add_benchmark(self.board, name, self.write(write_truth(self.truth)), Rules(**rules))
        return self

    def file(self, noise=0.05, private_noise=None, sure=False):
        """Predictions that are off by about `noise`. Each call gives another file."""
        truth, random = self.truth.scored(), np.random.default_rng(next(self._numbers))
        scale = np.where(truth.in_split("private"), private_noise or noise, noise)[:, None]
        offsets = scale * random.normal(size=truth.lights.shape)
        uncertainty = 30 * np.abs(offsets).sum(axis=1) if sure else None
        return self.write(write_predictions(truth.ids, truth.lights * np.exp(offsets), uncertainty))

    def caller(self, team):
        return Caller(team, self.tokens.get(team, ""))

    def send(self, team="A", file=None, method="m", card=None, name="cup", **noise):
        file = file or self.file(**noise)
        receipt = submit(self.board, name, file, self.caller(team), method, card)
        self.tokens.setdefault(team, receipt.token)
        return receipt

    def standings(self, **options):
        return visitor.leaderboard(self.board, "cup", **options).standings

    def order(self, **options):
        return [place.entry.id for place in self.standings(**options)]

    def count(self, table):
        with self.board.reading() as db:
            return db.scalar(sa.text(f"SELECT count(*) FROM {table}"))

    def relabelled(self, rows, seed=9):
        """The truth, with other lights on these rows."""
        lights = self.truth.lights.copy()
        lights[rows] = np.random.default_rng(seed).uniform(0.3, 1, lights[rows].shape)
        return replace(self.truth, lights=lights)


@pytest.fixture
def new_contest(new_database, tmp_path):
    """Makes boards without a benchmark, each in a database of its own."""
    contests = []

    def create():
        folder, url = tmp_path / f"contest{len(contests)}", new_database()
        contests.append(Contest(open_board(folder, url), url, folder))
        return contests[-1]

    yield create
    for contest in contests:
        contest.board.close()


@pytest.fixture
def contest(new_contest):
    return new_contest()
