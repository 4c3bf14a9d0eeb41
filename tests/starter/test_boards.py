import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from ccbench.board import visitor
from ccbench.board.benchmarks import add_benchmark
from ccbench.board.downloads import download
from ccbench.board.rules import Rules
from ccbench.board.store import open_board
from ccbench.board.submitting import submit
from ccbench.board.teams import Caller
from ccbench.pipeline.predict import predict
from ccbench.scoring import bootstrap
from ccbench.starter import baselines, boards, scenes
from ccbench.starter.boards import ensure_starter

SMALL = {
    "starter": {"train": 8, "public": 30, "private": 6},
    "starter-open": {"train": 4, "test": 6},
    "starter-mixed": {"train": 4, "test": 4},
}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    for name, splits in SMALL.items():
        monkeypatch.setitem(boards._STARTERS, name, replace(boards._STARTERS[name], splits=splits))
    monkeypatch.setattr(scenes, "HEIGHT", 24)
    monkeypatch.setattr(bootstrap, "resample_count", lambda images: 40)


@pytest.fixture
def board():
    with open_board() as board:
        yield board


def entries(board):
    names = [each.name for each in visitor.benchmarks(board)]
    return {name: len(visitor.leaderboard(board, name).standings) for name in names}


def test_a_visitor_can_reproduce_a_baseline_from_the_downloads(board, tmp_path):
    ensure_starter(board)
    assert entries(board) == dict.fromkeys(SMALL, 6)
    assert all("rendered" in each.rules.description for each in visitor.benchmarks(board))
    with zipfile.ZipFile(download(board, "starter", "images", tmp_path)) as archive:
        archive.extractall(tmp_path / "starter")
    predict(tmp_path / "starter", tmp_path / "mine.csv", "gray-world+epistemic")
    submit(board, "starter", tmp_path / "mine.csv", Caller("me"), "gray-world+epistemic")
    theirs, mine = (
        place.entry.figures
        for place in visitor.leaderboard(board, "starter").standings
        if place.entry.method == "gray-world+epistemic"
    )
    assert mine["recovery.mean"] == pytest.approx(theirs["recovery.mean"], abs=0.011)
    assert mine["uncertainty.aurc"] == pytest.approx(theirs["uncertainty.aurc"], abs=0.1)


def test_only_the_held_out_board_depends_on_the_secret_and_nothing_shows_it(tmp_path):
    files = []
    for home in (tmp_path / "a", tmp_path / "b"):
        with open_board(home) as board:
            ensure_starter(board)
            kinds = [(name, what) for name in SMALL for what in ("images", "labels", "template")]
            files.append({kind: download(board, *kind, tmp_path).read_bytes() for kind in kinds})
            seed = board.secret("starter seed")
            assert not any(seed.encode() in content for content in files[-1].values())
    assert {name for name, what in files[0] if files[0][name, what] != files[1][name, what]} == {
        "starter"
    }
    assert files[0]["starter", "labels"].count(b"\n") == 1 + SMALL["starter"]["train"]


def test_neither_a_label_nor_a_split_follows_the_order_of_the_ids(tmp_path):
    splits = {"train": 40, "public": 40, "private": 40}
    truth = scenes.rendered_dataset("starter", "seed", splits, False, tmp_path).truth
    for values in (truth.lights[:, 0], truth.in_split("private")):
        assert abs(np.corrcoef(values, np.arange(len(truth)))[0, 1]) < 0.3
    assert {path.suffix for path in tmp_path.iterdir()} == {".png"}


def test_a_start_that_was_cut_off_is_completed_by_the_next(board, monkeypatch):
    run = baselines.run_baselines

    def cut_off(dataset, folder):
        if dataset.name == "starter-open":
            raise KeyboardInterrupt
        return run(dataset, folder)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(baselines, "run_baselines", cut_off)
        ensure_starter(board)
    assert entries(board) == {"starter": 6}
    left = board.home / "starter-in-progress/starter-open/entries/gray-world+epistemic.csv"
    left.parent.mkdir(parents=True)
    left.write_text("half a fi")
    ensure_starter(board)
    assert entries(board) == dict.fromkeys(SMALL, 6)
    assert not (board.home / "starter-in-progress").exists()


def test_two_starts_at_once_make_each_board_once(board):
    with open_board() as other, ThreadPoolExecutor(2) as pool:
        list(pool.map(ensure_starter, (board, other)))
    assert entries(board) == dict.fromkeys(SMALL, 6)


def test_a_home_with_boards_of_its_own_gets_none(board, tmp_path):
    (tmp_path / "gt.csv").write_text("image,r,g,b\na,1,1,1\n")
    add_benchmark(board, "mine", tmp_path / "gt.csv", Rules(held_out=False))
    ensure_starter(board)
    assert entries(board) == {"mine": 0}
