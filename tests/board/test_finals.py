import csv
import json

import pytest

from ccbench.board import finals, organiser, visitor
from ccbench.board.benchmarks import change_rules
from ccbench.board.card import card_beside
from ccbench.board.exports import FORMATS, export
from ccbench.board.history import choose_finals, history, withdraw
from ccbench.board.log import read_log
from ccbench.board.submitting import submit_as_organiser
from ccbench.errors import UserError


def test_closing_publishes_the_preview_and_shows_who_moved(contest):
    board = contest.add().board
    contest.send("Overfit", noise=0.01, private_noise=0.3)
    contest.send("Overfit", noise=0.2, private_noise=0.001)
    contest.send("Sound", noise=0.05)
    contest.send("Chooser", noise=0.02, private_noise=0.5)
    contest.send("Chooser", noise=0.12)
    choose_finals(board, "cup", contest.caller("Chooser"), [5])
    preview = finals.preview(board, "cup")
    assert contest.order() == [1, 4, 3, 5, 2]

    finals.close(board, "cup")
    assert contest.standings() == preview.standings
    assert [(p.entry.id, p.rank, p.public_rank) for p in preview.standings] == [
        (3, 1, 2),
        (5, 2, 3),
        (1, 3, 1),
    ]
    assert visitor.entry(board, "cup", 3).per_image is None
    with pytest.raises(UserError, match="no such entry"):
        visitor.entry(board, "cup", 2)
    for late in (
        lambda: contest.send("Sound"),
        lambda: submit_as_organiser(board, "cup", contest.file(), "T", "m"),
        lambda: withdraw(board, "cup", contest.caller("Overfit"), 1),
        lambda: choose_finals(board, "cup", contest.caller("Overfit"), [2]),
        lambda: change_rules(board, "cup", measure="median"),
        lambda: finals.close(board, "cup"),
    ):
        with pytest.raises(UserError, match=r"is closed|no longer"):
            late()
    organiser.hide(board, "cup", 1, "Broke the rules.")
    assert contest.order() == [3, 5]
    assert [act.act for act in read_log(board, "cup")][-4:] == [
        "choose finals",
        "preview private ranking",
        "close",
        "hide",
    ]


def test_a_team_acts_on_its_own_entries_alone(contest):
    board = contest.add(finals=2).board
    for noise in (0.2, 0.01, 0.05, 0.1):
        contest.send("A", noise=noise)
    contest.send("B")
    a, b = contest.caller("A"), contest.caller("B")

    def final(of):
        return sorted(own.entry.id for own in of.entries if own.final)

    for theft in (
        lambda: withdraw(board, "cup", b, 1),
        lambda: choose_finals(board, "cup", b, [1]),
    ):
        with pytest.raises(UserError, match="no such entry"):
            theft()
    with pytest.raises(UserError, match="at most 2"):
        choose_finals(board, "cup", a, [1, 2, 3])
    assert final(history(board, "cup", a)) == [2, 3]
    assert final(choose_finals(board, "cup", a, [1])) == [1]
    assert final(withdraw(board, "cup", a, 1)) == [2, 3]
    organiser.hide(board, "cup", 2, "Trained on the test images.")
    own = history(board, "cup", a)
    assert (final(own), own.chosen, own.quota_left) == ([3, 4], False, 1)
    assert [(entry.status, entry.reason) for entry in own.entries[2:]] == [
        ("hidden", "Trained on the test images."),
        ("withdrawn", ""),
    ]
    assert set(contest.order()) == {3, 4, 5}
    organiser.unhide(board, "cup", 2)
    assert contest.order()[0] == 2


def test_a_hidden_entry_does_not_come_back_with_its_file(contest):
    file = contest.add().file()
    contest.send(file=file)
    organiser.hide(contest.board, "cup", 1, "Spam.")
    withdraw(contest.board, "cup", contest.caller("A"), 1)
    with pytest.raises(UserError, match="hidden: Spam"):
        contest.send(file=file)


@pytest.mark.parametrize("public", [0, 40])
def test_a_blind_board_tells_nothing_until_it_is_closed(contest, public):
    board = contest.add(contest.labels(public=public), blind=True).board
    receipts = [contest.send(team, noise=n) for team, n in (("B", 0.3), ("A", 0.01), ("A", 0.1))]
    assert {(receipt.rank, len(receipt.entry.figures)) for receipt in receipts} == {(None, 0)}
    table = visitor.leaderboard(board, "cup")
    assert [(p.entry.id, p.rank) for p in table.standings] == [(1, None), (2, None), (3, None)]
    assert json.loads(export(table, "json"))[0]["recovery"] is None
    assert all(export(table, format) for format in FORMATS)
    assert visitor.compare(board, "cup", 1, 2).difference is None
    assert visitor.entry(board, "cup", 1).risk_coverage is None
    assert [own.final for own in history(board, "cup", contest.caller("A")).entries] == [
        True,
        False,
    ]
    finals.close(board, "cup")
    assert [(p.entry.id, p.rank) for p in contest.standings()] == [(3, 1), (1, 2)]
    assert len(history(board, "cup", contest.caller("A")).entries) == 2


def test_closing_an_open_board_keeps_every_entry(contest):
    contest.add(held_out=False).send(noise=0.2)
    assert contest.send().quota_left is None
    finals.close(contest.board, "cup")
    assert contest.order() == [2, 1]


def test_the_organiser_gets_every_file_card_and_contact(contest, tmp_path):
    file = contest.add().file()
    contest.send("../=x", file, "a/b", {"contact": "me@example.org", "authors": "Me"})
    contest.send("../=x")
    withdraw(contest.board, "cup", contest.caller("../=x"), 2)
    folder = tmp_path / "all"
    assert organiser.export_all(contest.board, "cup", folder) == 2
    rows = list(csv.DictReader((folder / "entries.csv").read_text().splitlines()))
    assert [(row["status"], row["final"], row["contact"]) for row in rows] == [
        ("listed", "yes", "me@example.org"),
        ("withdrawn", "no", "me@example.org"),
    ]
    assert rows[0]["file"] == "00001-x-a-b.csv"
    assert (folder / rows[0]["file"]).read_bytes() == file.read_bytes()
    assert card_beside(folder / rows[0]["file"]).authors == "Me"
    with pytest.raises(UserError, match="is there already"):
        organiser.export_all(contest.board, "cup", folder)


def test_a_board_is_removed_with_its_entries_only_when_that_is_said(contest):
    contest.add().send()
    assert contest.order() == [1]
    with pytest.raises(UserError, match="holds 1 submission"):
        organiser.remove_benchmark(contest.board, "cup")
    organiser.remove_benchmark(contest.board, "cup", with_entries=True)
    assert [contest.count(table) for table in ("chunks", "replicates", "entries")] == [0, 0, 0]
    assert contest.add(held_out=False).send().entries == 1
    assert contest.order() == [2]
