"""The commands that score and tabulate."""

import json
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def score(
    truth: Annotated[Path, typer.Argument(help="A table of true lights, or a data set folder.")],
    predictions: Annotated[Path, typer.Argument(help="A table, or an archive of light maps.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    intervals: Annotated[bool, typer.Option(help="Give 95% bootstrap intervals.")] = True,
) -> None:
    """Score predictions against the truth, offline."""
    from ccbench.scoring.score import score
    from ccbench.scoring.text import report_text

    report = score(truth, predictions, intervals=intervals)
    print(json.dumps(report, indent=2) + "\n" if as_json else report_text(report), end="")
