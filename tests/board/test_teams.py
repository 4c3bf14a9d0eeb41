import pytest
import sqlalchemy as sa

from ccbench.board import schema, teams
from ccbench.board.submitting import submit, submit_as_organiser
from ccbench.board.teams import Caller
from ccbench.errors import UserError


def send(contest, *caller, **options):
    return submit(contest.board, "cup", contest.file(), Caller(*caller), "m", **options)


def test_the_first_submission_registers_and_only_a_hash_is_kept(contest):
    token = contest.add().send("Color Lab").token
    assert contest.send("Color Lab").token is None
    assert send(contest, " color  lab", token + "\n").entry.team == "Color Lab"
    with contest.board.reading() as db:
        stored = [db.execute(sa.select(table)).all() for table in (schema.teams, schema.log)]
    assert token not in repr([[tuple(row) for row in rows] for rows in stored])


def test_no_one_submits_as_another_team_or_as_the_project(contest):
    contest.add().send("Color Lab")
    other = contest.send("B").token
    submit_as_organiser(contest.board, "cup", contest.file(), "Baselines", "m")
    for team, token, cause in [
        ("Color Lab", "", "taken"),
        ("Color Lab", other, "not the token"),
        ("CoIor Lab", "", "looks like"),
        ("Baselines", "", "taken"),
        ("Typo", other, "another team's"),
        ("ccbench", "", "project's own"),
    ]:
        with pytest.raises(UserError, match=cause):
            send(contest, team, token)
    with pytest.raises(UserError, match="looks like that of the team 'Color Lab'"):
        submit_as_organiser(contest.board, "cup", contest.file(), "CoIor Lab", "m")
    assert contest.count("entries") == contest.count("teams") == 3


def test_a_login_stands_in_for_the_token_until_that_is_replaced(contest):
    old = send(contest.add(), "A", "", "user-1").token
    assert send(contest, "A", "", "user-1").entry.team == "A"
    with pytest.raises(UserError, match="taken"):
        send(contest, "A", "", "user-2")
    new = teams.replace_token(contest.board, "A")
    for stale in (("A", old), ("A", "", "user-1")):
        with pytest.raises(UserError):
            send(contest, *stale)
    assert send(contest, "A", new).entry.team == "A"


def test_an_invite_only_board_takes_invited_teams_alone(contest):
    contest.add(name="other").send("Walk-in", name="other")
    contest.add(invite_only=True)
    contest.tokens["Guest"] = teams.add_team(contest.board, "Guest")
    assert contest.send("Guest").rank == 1
    for team in ("Stranger", "Walk-in"):
        with pytest.raises(UserError, match="invited"):
            contest.send(team)
    teams.invite(contest.board, "Walk-in")
    assert contest.send("Walk-in").entries == 2
    with pytest.raises(UserError, match="already"):
        teams.add_team(contest.board, "guest")


def test_a_vetoed_registration_stores_nothing(contest):
    def veto():
        raise UserError("Too many teams.")

    token = contest.add().send("A").token
    with pytest.raises(UserError, match="Too many"):
        send(contest, "B", before_registering=veto)
    assert send(contest, "A", token, before_registering=veto).entries == 2
    assert contest.count("teams") == 1
