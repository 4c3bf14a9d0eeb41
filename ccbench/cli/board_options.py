"""What the commands of the board share."""

from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ccbench.errors import UserError

if TYPE_CHECKING:
    from ccbench.board.database import Board

TOKEN_VARIABLE = "CCBENCH_TOKEN"


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"


Name = Annotated[str, typer.Argument(help="The benchmark.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
FormatOption = Annotated[Format, typer.Option(help="How to print the table.")]
Measure = Annotated[
    str | None,
    typer.Option(help="The measure to rank on, such as median, aurc or reproduction.worst25."),
]
Server = Annotated[
    str | None,
    typer.Option(help=f"The URL of a running board. The team's token is ${TOKEN_VARIABLE}."),
]


def opened() -> "Board":
    from ccbench.board.store import open_board

    return open_board()


def figure_of(record: dict[str, Any], measure: str) -> float | None:
    """From an entry's JSON."""
    group, name = measure.split(".")
    return (record.get(group) or {}).get(name)


def parse_time(option: str, text: str) -> datetime | None:
    """A time without a zone is refused: a deadline that is hours off cannot be undone."""
    if text.lower() == "none":
        return None
    spelt = text.strip().upper().replace(" UTC", "Z").replace(" AOE", "-12:00")
    try:
        time = datetime.fromisoformat(spelt)
    except ValueError:
        time = None
    if time is None or time.tzinfo is None or ":" not in text or not 1970 < time.year < 9999:
        raise UserError(
            f"{option} {text!r} is not a time with a time zone. Write it like "
            "'2027-03-01 23:59 UTC', '2027-03-01 23:59 AoE' or 2027-03-01T23:59+01:00."
        )
    return time
