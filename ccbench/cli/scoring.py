"""The commands that score and tabulate."""

import json
import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ccbench.cli.board_options import AsJson, opened
from ccbench.errors import UserError

logger = logging.getLogger(__name__)

app = typer.Typer()


@app.command()
def score(
    truth: Annotated[Path, typer.Argument(help="A table of true lights, or a data set folder.")],
    predictions: Annotated[Path, typer.Argument(help="A table, or an archive of light maps.")],
    as_json: AsJson = False,
    intervals: Annotated[bool, typer.Option(help="Give 95% bootstrap intervals.")] = True,
) -> None:
    """Score predictions against the truth, offline."""
    from ccbench.scoring.score import score
    from ccbench.scoring.text import report_text

    if predictions.is_dir() and truth.is_file():
        raise UserError(f"{predictions} is a folder. Give the truth first, then the predictions.")
    report = score(truth, predictions, intervals=intervals)
    print(json.dumps(report, indent=2) + "\n" if as_json else report_text(report), end="")


class TableFormat(StrEnum):
    markdown = "markdown"
    latex = "latex"
    csv = "csv"
    table = "table"


@app.command()
def table(
    names: Annotated[list[str], typer.Argument(help="The benchmarks, from left to right.")],
    format: Annotated[TableFormat, typer.Option(help="How to print it.")] = TableFormat.markdown,
    measure: Annotated[
        list[str] | None,
        typer.Option(help="A column of each board, such as median or aurc. Repeat it for more."),
    ] = None,
    protocol: Annotated[str | None, typer.Option(help="Only entries of this protocol.")] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(help="Only rows of this name, in which * is any text. Repeat it for more."),
    ] = None,
    published: Annotated[bool, typer.Option(help="Add the published figures that ship.")] = True,
    cite: Annotated[
        Path | None, typer.Option(help="More of them: benchmark,method,protocol,source,mean,...")
    ] = None,
    over_cameras: Annotated[
        list[str] | None,
        typer.Option(help="A board to give as geometric means over its cameras, such as nus-8."),
    ] = None,
) -> None:
    """Join several boards into one table for a paper, beside published figures."""
    from ccbench.board.joined import joined_table, only_methods
    from ccbench.board.published import PUBLISHED, read_cited
    from ccbench.board.visitor import leaderboard

    own = read_cited(cite) if cite else []
    with opened() as board:
        tables = [leaderboard(board, name, protocol=protocol) for name in dict.fromkeys(names)]
    shown = {each.benchmark.name.lower() for each in tables}
    if others := sorted({row.benchmark.lower() for row in own} - shown):
        logger.warning("%s: left out the rows for other benchmarks: %s.", cite, ", ".join(others))
    cited = [*(PUBLISHED if published else ()), *own]
    if method:
        tables, cited = only_methods(tables, cited, method)
    print(joined_table(tables, format.value, measure or (), cited, over_cameras or ()), end="")
