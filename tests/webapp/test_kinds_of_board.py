"""Every part of the page, on boards that differ from the usual one."""

from dataclasses import replace

import numpy as np
import pytest

from ccbench.board import history, visitor
from ccbench.board.store import open_board
from ccbench.board.submitting import submit
from ccbench.board.teams import Caller
from ccbench.tables.predictions import write_predictions
from tests.webapp.serving import add_board, make_truth
from webapp.details import comparison_panel, entry_plots
from webapp.ranking import ranking_plot, ranking_table
from webapp.render import render

TRUTH = make_truth()
TWO_LIGHTS = replace(TRUTH, lights=np.stack([TRUTH.lights, TRUTH.lights[::-1]], axis=1))
CAMERAS = TRUTH.with_column("camera", (["a", "b"] * 50)[: len(TRUTH)])


def whole_page(folder, truth, **rules):
    add_board(folder, "cup", truth, **rules)
    scored, file = truth.scored(), folder / "ours.csv"
    with open_board(folder / "home") as board:
        assert "No entries" in ranking_table(visitor.leaderboard(board, "cup"), "", {})
        token = ""
        for offset in (0.1, 0.3):
            file.write_text(write_predictions(scored.ids, scored.lights + offset, None))
            receipt = submit(board, "cup", file, Caller("us", token), f"off by {offset}")
            token = receipt.token or token
        ranking = visitor.leaderboard(board, "cup")
        by_uncertainty = visitor.leaderboard(board, "cup", "aurc")
        first, second = (standing.entry.id for standing in ranking.standings)
        view = ranking.benchmark
        parts = [
            *(
                ranking_table(each, "", {}) + ranking_plot(each)
                for each in (ranking, by_uncertainty)
            ),
            *(
                render(name, view=view, fewest=30)
                for name in ("benchmark", "rules", "submit_guide")
            ),
            render("receipt", receipt=receipt, notices=[]),
            render("entry", ranking=ranking, standing=ranking.standings[0]),
            render("history", history=history.history(board, "cup", Caller("us", token))),
            entry_plots(visitor.entry(board, "cup", first)),
            comparison_panel(visitor.compare(board, "cup", first, second)),
        ]
    return "".join(parts)


@pytest.mark.parametrize(
    ("truth", "rules", "shown", "absent"),
    [
        (TRUTH, {"blind": True}, "No scores are shown", "<svg"),
        (TWO_LIGHTS, {"held_out": False}, "Mean two-light error", "Estimates against truth"),
        (CAMERAS, {"held_out": False}, "Geo. mean", "The most uncertain"),
        (TRUTH, {"description": "The cup"}, "The cup<br>", "The most uncertain"),
    ],
    ids=["blind", "two lights", "cameras", "described"],
)
def test_the_page_suits_the_board(tmp_path, truth, rules, shown, absent):
    page = whole_page(tmp_path, truth, **rules)
    assert "off by 0.1" in page and shown in page and absent not in page
    assert ">None<" not in page
