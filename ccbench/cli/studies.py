"""`ccbench study`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ccbench.cli import methods, training
from ccbench.studies.registry import ALL, STUDIES

app = typer.Typer()

_NAMES = {ALL: "Every study that suits the data set"} | {
    name: study.title for name, study in STUDIES.items()
}
_LISTING = "\n".join(["\b", "NAME is one of:", *(f"  {k:<18}{v}" for k, v in _NAMES.items())])


@app.command(epilog=_LISTING)
def study(
    context: typer.Context,
    name: Annotated[str, Argument(help=f"A study, or {ALL}.")],
    folder: Annotated[Path, Argument(help="A labelled data set.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="For results and runs.")],
    start: training.Start = None,
    from_scratch: training.FromScratch = False,
    imagenet: training.ImageNet = None,
    paper: training.Paper = False,
    epochs: training.Epochs = None,
    steps: training.Steps = None,
    size: training.Size = None,
    width: training.Width = None,
    depth: training.Depth = None,
    l1_weight: training.L1Weight = None,
    correlation_weight: training.CorrelationWeight = None,
    seed: training.Seed = 0,
    runs: training.Runs = None,
    device: training.Device = "auto",
    scheduler: methods.Scheduler = None,
) -> None:
    """Make a paper's tables and figures on a data set. Finished runs in DIR are reused."""
    from ccbench.studies.run import run_studies

    for report in run_studies(**context.params):
        print(report.summary(), flush=True)
