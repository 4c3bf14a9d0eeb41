import json
import zipfile
from pathlib import Path

import pytest

from ccbench.board import exports, finals, rescoring, visitor
from ccbench.board.downloads import download
from ccbench.board.history import history
from ccbench.board.store import open_board
from ccbench.board.submitting import submit
from ccbench.board.teams import Caller
from ccbench.scoring import bootstrap
from ccbench.scoring.measures import SCORER_VERSION

HOMES = sorted(Path(__file__).with_name("homes").glob("*.zip"))
RESAMPLE_COUNT = bootstrap.resample_count


@pytest.mark.parametrize("kept", HOMES, ids=lambda path: path.stem)
def test_a_home_of_any_release_opens_with_nothing_lost(kept, home, monkeypatch):
    monkeypatch.setattr(bootstrap, "resample_count", RESAMPLE_COUNT)
    zipfile.ZipFile(kept).extractall(home)
    expected = json.loads((home / "expected.json").read_text())
    caller = Caller(expected["team"], expected["token"])

    def check(board):
        for name in ("running", "closed", "maps"):
            (row,), (old,) = exports.records(visitor.leaderboard(board, name)), expected[name]
            assert (row["id"], row["team"], row["method"]) == (
                old["id"],
                old["team"],
                old["method"],
            )
            assert row["card"].items() >= old["card"].items()
            assert row["recovery"] == pytest.approx(old["recovery"])

    with open_board() as board:
        check(board)
        assert board.secret("seed") == expected["secret"]
        statuses = [own.status for own in history(board, "running", caller).entries]
        assert statuses == ["hidden", "withdrawn", "listed"]
        assert len(zipfile.ZipFile(download(board, "running", "images", home)).namelist()) == 65

        # The kept files and the truth still give the same scores.
        with monkeypatch.context() as patch:
            patch.setattr(rescoring, "SCORER_VERSION", SCORER_VERSION + 1)
            for view in visitor.benchmarks(board):
                rescoring.upgrade_scorer(board, view.name)
        check(board)

        template = download(board, "running", "template", home)
        assert submit(board, "running", template, caller, "neutral").rank == 2
        finals.close(board, "running")
        assert visitor.leaderboard(board, "running").standings[0].entry.id == 1
