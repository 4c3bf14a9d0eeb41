"""The commands of the board. This module has those that anyone uses; the organiser's join them."""

import json
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ccbench.cli import benchmarks, entries, teams
from ccbench.cli.board_options import (
    TOKEN_VARIABLE,
    AsJson,
    Format,
    FormatOption,
    Measure,
    Name,
    Server,
    figure_of,
    opened,
)
from ccbench.errors import UserError

if TYPE_CHECKING:
    from ccbench.board.card import Card

logger = logging.getLogger(__name__)

app = typer.Typer()
app.add_typer(benchmarks.app, name="benchmark")
app.add_typer(teams.app, name="team")
app.add_typer(entries.app, name="entry")


def _card_option(text: str) -> Any:
    return typer.Option(help=f"For the card: {text}")


@app.command("board")
def show_board(
    name: Name,
    format: FormatOption = Format.table,
    measure: Measure = None,
    slice: Annotated[str | None, typer.Option(help="Only these images: COLUMN=VALUE.")] = None,
    protocol: Annotated[str | None, typer.Option(help="Only entries of this protocol.")] = None,
    training_data: Annotated[
        str | None, typer.Option(help="Only entries that trained on this data set.")
    ] = None,
    unseen_only: Annotated[
        bool, typer.Option("--unseen-only", help="No entry that trained on the scored images.")
    ] = False,
) -> None:
    """Print a ranking, as the public sees it."""
    from ccbench.board.exports import export
    from ccbench.board.visitor import leaderboard

    with opened() as board:
        table = leaderboard(board, name, measure, slice, protocol, training_data, unseen_only)
    print(export(table, format), end="")


@app.command()
def submit(
    name: Name,
    file: Annotated[Path, typer.Argument(help="The predictions.")],
    team: Annotated[str, typer.Option(help="The team's name.")] = "",
    method: Annotated[str, typer.Option(help="The method's name.")] = "",
    check: Annotated[bool, typer.Option("--check", help="Only check the file.")] = False,
    server: Server = None,
    as_json: AsJson = False,
    card: Annotated[
        Path | None, typer.Option(help="The card, as JSON. By default, the one beside FILE.")
    ] = None,
    authors: Annotated[str | None, _card_option("who made the method.")] = None,
    paper: Annotated[str | None, _card_option("a link to the paper.")] = None,
    code: Annotated[str | None, _card_option("a link to the code.")] = None,
    training_data: Annotated[str | None, _card_option("data sets, with commas between.")] = None,
    protocol: Annotated[str | None, _card_option("a few words, such as 'folds'.")] = None,
    contact: Annotated[str | None, _card_option("an address, for the organiser alone.")] = None,
) -> None:
    """Submit predictions: here as the organiser, or to a running board as a team."""
    if check:
        return _check(name, file, server, as_json)
    if not team or not method:
        raise UserError("Name the entry with --team and --method, or only check it with --check.")
    stated = {"authors": authors, "paper": paper, "code": code, "contact": contact}
    stated |= {"training_data": training_data, "protocol": protocol}
    receipt = _send(name, file, team, method, _card(file, card, stated), server)
    for notice in receipt["notices"]:
        logger.warning("%s", notice)
    print(json.dumps(receipt, indent=2) if as_json else _receipt_text(receipt))
    return None


def _card(file: Path, card: Path | None, options: dict[str, str | None]) -> "Card":
    from ccbench.board.card import card_beside, parse_card, read_card, stated

    given = {key: value for key, value in options.items() if value is not None}
    return parse_card(stated(read_card(card) if card else card_beside(file)) | given)


def _send(name: str, file: Path, team: str, method: str, card: "Card", server: str | None) -> Any:
    if server:
        from ccbench.board.card import stated
        from ccbench.board.remote import call

        token = os.environ.get(TOKEN_VARIABLE, "")
        return call(server, "/submit", name, file, team, method, token, stated(card))

    from ccbench.board.exports import receipt_record
    from ccbench.board.submitting import submit_as_organiser

    with opened() as board:
        return receipt_record(submit_as_organiser(board, name, file, team, method, card))


def _check(name: str, file: Path, server: str | None, as_json: bool) -> None:
    if server:
        from ccbench.board.remote import call

        result = call(server, "/check", name, file)
    else:
        from dataclasses import asdict

        from ccbench.board.submitting import check_file

        with opened() as board:
            result = asdict(check_file(board, name, file, organiser=True))
    for notice in result["notices"]:
        logger.warning("%s", notice)
    kind = "with" if result["has_uncertainty"] else "without"
    text = f"{file} can be submitted to {name}: {result['images']:,} images, {kind} uncertainty."
    print(json.dumps(result, indent=2) if as_json else text)


def _receipt_text(receipt: dict[str, Any]) -> str:
    entry = f"Entry {receipt['id']} ({receipt['team']}, {receipt['method']})"
    figure = figure_of(receipt, receipt["measure"])
    if figure is None:
        lines = [f"{entry} is on {receipt['benchmark']}, with no score to show."]
    else:
        place = f"{receipt['rank']} of {receipt['entries']} on {receipt['benchmark']}"
        lines = [f"{entry} ranks {place}, with {receipt['measure']} {figure:.2f}."]
    if receipt["quota_left"] is not None:
        lines.append(f"Submissions left today: {receipt['quota_left']}.")
    if receipt["token"]:
        lines.append("The team is registered. Keep its token, which is shown only now:")
        lines.append(f"export {TOKEN_VARIABLE}={receipt['token']}")
    return "\n".join(lines)
