"""`ccbench entry`: what a team does with its own entries, and the organiser with all."""

import json
import os
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ccbench.cli.board_options import (
    TOKEN_VARIABLE,
    AsJson,
    Measure,
    Name,
    Server,
    figure_of,
    opened,
)
from ccbench.errors import UserError

if TYPE_CHECKING:
    from ccbench.board.views import Leaderboard

app = typer.Typer(help="List, compare, withdraw, choose and hide entries.", no_args_is_help=True)

Entry = Annotated[int, typer.Argument(help="The entry's number.")]
Named = Annotated[str, typer.Argument(help="An entry's method, or its number.")]
Team = Annotated[str, typer.Option(help=f"Your team. Its token is ${TOKEN_VARIABLE}.")]


@app.command()
def history(name: Name, team: Team, server: Server = None, as_json: AsJson = False) -> None:
    """For a team: list its entries."""
    record = _as_team("history", name, team, server)
    print(json.dumps(record, indent=2) if as_json else _history_text(record))


@app.command()
def withdraw(name: Name, entry: Entry, team: Team, server: Server = None) -> None:
    """For a team: take an entry off the board."""
    print(_history_text(_as_team("withdraw", name, team, server, entry)))


@app.command()
def choose(
    name: Name,
    team: Team,
    entries: Annotated[
        list[int] | None, typer.Argument(help="Their numbers. With none, the best public entry.")
    ] = None,
    server: Server = None,
) -> None:
    """For a team: choose its entries for the final ranking."""
    print(_history_text(_as_team("choose_finals", name, team, server, entries or [])))


@app.command()
def compare(name: Name, first: Named, second: Named, measure: Measure = None) -> None:
    """Tell whether one entry's lead over another is real, by a paired bootstrap."""
    from ccbench.board import visitor

    with opened() as board:
        table = visitor.leaderboard(board, name, measure)
        pair = visitor.compare(board, name, _number(table, first), _number(table, second), measure)
    if pair.difference is None or pair.interval is None:
        raise UserError(f"One of the two has no {pair.measure} to show. Give another --measure.")
    low, high = pair.interval
    print(
        f"{pair.first.method} minus {pair.second.method}, in {pair.measure}: "
        f"{pair.difference:.2f} (95% interval {low:.2f} to {high:.2f})."
    )
    print(f"{pair.better.method} is better." if pair.better else "The data cannot separate them.")


@app.command("list")
def list_entries(name: Name) -> None:
    """For the organiser: list every entry, with its status and its contact."""
    from ccbench.board.organiser import entry_table

    with opened() as board:
        print(entry_table(board, name, "table"), end="")


@app.command()
def hide(
    name: Name, entry: Entry, reason: Annotated[str, typer.Option(help="Its team sees this.")]
) -> None:
    """For the organiser: take an entry off the board."""
    from ccbench.board import organiser

    with opened() as board:
        organiser.hide(board, name, entry, reason)


@app.command()
def unhide(name: Name, entry: Entry) -> None:
    """For the organiser: put a hidden entry back."""
    from ccbench.board import organiser

    with opened() as board:
        organiser.unhide(board, name, entry)


def _number(table: "Leaderboard", text: str) -> int:
    if text.isdecimal():
        return int(text)
    found = [place.entry.id for place in table.standings if place.entry.method == text]
    if len(found) != 1:
        raise UserError(
            f"{table.benchmark.name} ranks {len(found)} entries named {text!r}. "
            "Give a name or a number from `ccbench entry list`."
        )
    return found[0]


def _as_team(act: str, name: str, team: str, server: str | None, *more: Any) -> Any:
    """Do one of `board.history`'s acts, here or through its endpoint, and give the history."""
    token = os.environ.get(TOKEN_VARIABLE, "")
    if server:
        from ccbench.board.remote import call

        return call(server, f"/{act}", name, team, token, *more)

    from ccbench.board import history
    from ccbench.board.exports import history_record
    from ccbench.board.teams import Caller

    with opened() as board:
        return history_record(getattr(history, act)(board, name, Caller(team, token), *more))


def _history_text(record: dict[str, Any]) -> str:
    from ccbench.tables.export import Column, write_table

    columns = ("Entry", "Method", "Date", Column(record["measure"], 2), "Final", "Status")
    rows = (
        (
            *(entry["id"], entry["method"], entry["submitted"]),
            figure_of(entry, record["measure"]),
            ("chosen" if record["chosen"] else "yes") if entry["final"] else "",
            ": ".join(filter(None, (entry["status"], entry["reason"]))),
        )
        for entry in record["entries"]
    )
    left = record["quota_left"]
    notes = [] if left is None else [f"Submissions left today: {left}."]
    return write_table(columns, rows, "table", notes).rstrip("\n")
