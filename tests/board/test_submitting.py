from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from ccbench.board import admission, scores
from ccbench.board.benchmarks import change_rules
from ccbench.board.history import withdraw
from ccbench.board.rules import DEFAULT_QUOTA, now
from ccbench.board.store import open_board
from ccbench.board.submitting import check_file, submit, submit_as_organiser
from ccbench.errors import UserError
from ccbench.scoring.score import score

TABLES = ("teams", "entries", "files", "chunks", "scores", "replicates", "image_errors", "log")


def test_an_open_board_gives_the_scores_of_the_offline_scorer(contest):
    file = contest.add(held_out=False).file(sure=True)
    entry, offline = contest.send(file=file).entry, score(contest.truth, file, intervals=True)
    assert len(entry.figures) == 21
    for key, value in entry.figures.items():
        group, name = key.split(".")
        assert value == offline[group][name]
        assert list(entry.intervals[key]) == offline["intervals"][group][name]


def test_a_refusal_and_a_check_store_and_spend_nothing(contest):
    good = contest.add().file()
    short = contest.write("".join(good.read_text().splitlines(keepends=True)[:-1]))
    before = [contest.count(table) for table in TABLES]
    assert check_file(contest.board, "cup", good).images == 80
    for refused in (
        lambda: contest.send(file=short),
        lambda: check_file(contest.board, "cup", short),
    ):
        with pytest.raises(UserError, match=rf"^{short.name}: 1 missing id \('i0084'\)"):
            refused()
    assert [contest.count(table) for table in TABLES] == before
    assert contest.send(file=good).quota_left == DEFAULT_QUOTA - 1


def test_a_failure_half_way_leaves_no_trace(contest, monkeypatch):
    def store_and_fail(*arguments):
        store(*arguments)
        raise KeyboardInterrupt

    store, file = scores.store, contest.add().file()
    before = [contest.count(table) for table in TABLES]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(scores, "store", store_and_fail)
        contest.send(file=file)
    assert [contest.count(table) for table in TABLES] == before


def test_a_file_for_another_board_is_told_so(contest):
    file = contest.add(contest.labels(train=0), name="other").file()
    with pytest.raises(UserError, match="The file fits other"):
        contest.add().send(file=file)


def test_the_quota_is_per_team_and_day_and_not_the_organisers(contest, monkeypatch):
    first = contest.add(quota=1).send("A")
    withdraw(contest.board, "cup", contest.caller("A"), first.entry.id)
    with pytest.raises(UserError, match="quota of 1 scored submission"):
        contest.send("A")
    assert contest.send("B").quota_left == 0
    assert submit_as_organiser(contest.board, "cup", contest.file(), "A", "m").quota_left is None
    monkeypatch.setattr(admission, "now", lambda: now() + timedelta(days=1))
    assert contest.send("A").entries == 3


def test_exactly_the_quota_gets_in_when_two_processes_race(contest):
    contest.add(quota=4).send("A")
    files = [contest.file() for _ in range(10)]

    def attempt(number):
        board = (contest.board, second)[number % 2]
        try:
            return submit(board, "cup", files[number], contest.caller("A"), "m").quota_left
        except UserError as refusal:
            assert "quota" in str(refusal)

    with open_board(contest.folder, contest.url) as second, ThreadPoolExecutor(10) as pool:
        left = [result for result in pool.map(attempt, range(10)) if result is not None]
    assert sorted(left) == [0, 1, 2]
    assert contest.count("entries") == 4


def test_a_repeated_file_spends_nothing_and_can_mend_a_card(contest):
    file = contest.add(quota=1).file()
    first, again = contest.send(file=file, method="typo"), contest.send(file=file, method="right")
    assert (first.repeated, again.repeated, again.entry) == (False, True, first.entry)
    assert not contest.send("B", file).repeated
    withdraw(contest.board, "cup", contest.caller("A"), first.entry.id)
    contest.send(file=file, method="right", card={"protocol": "folds"})
    entry = contest.standings()[0].entry
    assert (entry.id, entry.method, entry.card.protocol) == (first.entry.id, "right", "folds")


def test_the_organiser_can_enter_one_file_under_two_names(contest):
    file = contest.add().file()
    receipts = [submit_as_organiser(contest.board, "cup", file, "T", name) for name in "aba"]
    assert [(r.entry.id, r.rank, r.repeated) for r in receipts] == [
        (1, 1, False),
        (2, 1, False),
        (1, 1, True),
    ]


def test_files_are_taken_between_the_opening_and_the_deadline(contest):
    hour = timedelta(hours=1)
    contest.add(opens=now() + hour)
    with pytest.raises(UserError, match="opens at"):
        contest.send()
    with pytest.raises(UserError, match="can be checked from"):
        check_file(contest.board, "cup", contest.file())
    change_rules(contest.board, "cup", opens=now() - 2 * hour, deadline=now() + hour)
    contest.send()
    change_rules(contest.board, "cup", deadline=now() - hour)
    with pytest.raises(UserError, match="deadline"):
        contest.send()
    assert contest.standings()[0].public_rank is None


def test_a_file_that_came_before_the_deadline_counts_although_it_is_scored_after(
    contest, monkeypatch
):
    def slowly(*arguments):
        change_rules(contest.board, "cup", deadline=now())
        return work_out(*arguments)

    work_out = scores.work_out
    contest.add()
    monkeypatch.setattr(scores, "work_out", slowly)
    assert contest.send().benchmark.phase == "ended"
