"""`ccbench study`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ccbench.cli.methods import Scheduler
from ccbench.cli.training_options import training_options
from ccbench.studies.registry import ALL, STUDIES

app = typer.Typer()

_NAMES = {ALL: "Every study that suits the data set"} | {
    name: study.title for name, study in STUDIES.items()
}
_LISTING = "\n".join(["\b", "NAME is one of:", *(f"  {k:<18}{v}" for k, v in _NAMES.items())])


@app.command(epilog=_LISTING)
@training_options("domain", "holdout", "tv_weight", "label_noise", "filtered")
def study(
    name: Annotated[str, Argument(help=f"A study, or {ALL}.")],
    folder: Annotated[str, Argument(help="A labelled data set.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="For results and runs.")],
    methods: Annotated[
        list[str] | None,
        Option(
            "--method",
            metavar="METHOD",
            help="One more method for the tables: file.py:name, a model file or an estimator.",
        ),
    ] = None,
    scheduler: Scheduler = None,
    **options: Any,
) -> None:
    """Make a paper's tables and figures on a data set. Finished runs in DIR are reused."""
    from ccbench.studies.run import run_studies

    reports = run_studies(
        name, folder, output, methods=methods or (), scheduler=scheduler, **options
    )
    for report in reports:
        print(report.summary(), flush=True)
