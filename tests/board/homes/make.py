"""Keep a small home of this release, for later ones to open: `python tests/board/homes/make.py`.

Run it once for each release that changes the schema, and never change a home that is here.
"""

import json
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ccbench import __version__
from ccbench.board import exports, finals, history, organiser, visitor
from ccbench.board.benchmarks import add_benchmark
from ccbench.board.rules import Rules
from ccbench.board.store import DATABASE_FILE, open_board
from ccbench.board.submitting import submit
from ccbench.board.teams import Caller, add_team
from ccbench.data.dataset import Dataset
from ccbench.tables.predictions import write_predictions
from ccbench.tables.truth import Truth


def fill(board, work):
    random = np.random.default_rng(0)
    ids = np.array([f"i{row:02}" for row in range(64)], dtype=object)
    split = np.array(["train"] * 2 + ["public"] * 31 + ["private"] * 31, dtype=object)
    truth = Truth("truth", ids, random.uniform(0.3, 1, (64, 3)), {"split": split})
    maps = Truth("maps", ids[:3], truth.lights[:3], maps=lambda _: np.float32([[[3, 2, 1]] * 2]))
    caller = Caller("Équipe", add_team(board, "Équipe", "team@example.org"))

    def add(name, labels, rules, images=False):
        files = dict.fromkeys(labels.ids, work)
        dataset = Dataset(name, work, labels, lambda: files, lambda _: np.ones((1, 2, 3)))
        add_benchmark(board, name, dataset, rules, images)

    def send(name, labels, noise, sure=False):
        offsets = noise * random.normal(size=labels.lights.shape)
        uncertainty = 30 * np.abs(offsets).sum(axis=1) if sure else None
        path = work / "predictions.csv"
        path.write_text(write_predictions(labels.ids, labels.lights * np.exp(offsets), uncertainty))
        return submit(board, name, path, caller, f"noise {noise}", {"protocol": "folds"}).entry.id

    deadline = datetime(2999, 1, 1, tzinfo=UTC)
    add("running", truth, Rules(quota=9, deadline=deadline, text="# Rules"), images=True)
    send("running", truth, 0.05, sure=True)
    history.withdraw(board, "running", caller, send("running", truth, 0.1))
    organiser.hide(board, "running", send("running", truth, 0.2), "A test.")
    add("closed", truth, Rules(measure="median"))
    send("closed", truth, 0.1)
    finals.close(board, "closed")
    add("maps", maps, Rules(held_out=False))
    send("maps", maps, 0.1)
    names = ("running", "closed", "maps")
    boards = {name: exports.records(visitor.leaderboard(board, name)) for name in names}
    return {"team": caller.team, "token": caller.token, "secret": board.secret("seed")} | boards


with tempfile.TemporaryDirectory() as folder:
    home = Path(folder)
    with open_board(home, f"sqlite:///{home / DATABASE_FILE}") as opened:
        expected = fill(opened, home)
    with closing(sqlite3.connect(home / DATABASE_FILE)) as connection:
        connection.execute("VACUUM")
    target = Path(__file__).with_name(f"{__version__}.zip")
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
        archive.write(home / DATABASE_FILE, DATABASE_FILE)
        archive.writestr("expected.json", json.dumps(expected))
