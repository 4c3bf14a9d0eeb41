"""`ccbench methods`, `ccbench predict` and `ccbench export`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers."),
]


@app.command()
def methods(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """List the estimators, and the kinds of uncertainty that each supports."""
    from ccbench.methods.registry import ESTIMATORS, is_installed
    from ccbench.tables.export import write_table

    rows = [
        {
            "estimator": name,
            "summary": entry.summary,
            "uncertainty": list(entry.kinds),
            "own_uncertainty": entry.own_uncertainty,
            "domains": list(entry.domains),
            "pixelwise": entry.pixelwise,
            "installed": is_installed(name),
        }
        for name, entry in ESTIMATORS.items()
    ]
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    cells = [
        [
            name,
            ", ".join(["its own"] * entry.own_uncertainty + list(entry.kinds)) or None,
            ", ".join(entry.domains),
            entry.summary + ("" if is_installed(name) else " (train it first)"),
        ]
        for name, entry in ESTIMATORS.items()
    ]
    note = "A method is ESTIMATOR or ESTIMATOR+UNCERTAINTY, a model file, or file.py:name."
    print(write_table(["Estimator", "Uncertainty", "For", "Idea"], cells, "table", [note]), end="")


@app.command()
def predict(
    folder: Annotated[
        str, typer.Argument(help="A data set folder, published layout or hf:// address.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The CSV file to write; with --mixed, a .npz.")
    ],
    method: Annotated[
        str | None,
        typer.Option(help="ESTIMATOR[+UNCERTAINTY], a model file, or file.py:name."),
    ] = None,
    mixed: Annotated[bool, typer.Option("--mixed", help="Write a light for each pixel.")] = False,
    fit: Annotated[
        bool, typer.Option("--fit", help="First fit your own class on the rows marked train.")
    ] = False,
    device: Device = "auto",
    scheduler: Scheduler = None,
) -> None:
    """Run a method over a data set, and write a file that can be submitted."""
    from ccbench.data.progress import progress_bar
    from ccbench.pipeline.predict import predict as run

    with progress_bar() as bar:
        task = bar.add_task("Predicting", total=None)
        predictions = run(
            folder,
            output,
            method,
            mixed=mixed,
            fit=fit,
            device=device,
            scheduler=scheduler,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    print(f"Wrote {len(predictions.ids):,} predictions to {output}.", file=sys.stderr)


@app.command()
def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .onnx file to write.")],
    model: Annotated[
        str, typer.Argument(help="chroma-density, or a model file that was trained from it.")
    ] = "chroma-density",
    domain: Annotated[
        str | None, typer.Option(help="raw or photo. By default a model file's own, else raw.")
    ] = None,
) -> None:
    """Write chroma-density as ONNX, for use without PyTorch."""
    from ccbench.methods.export import export as run

    print(f"Wrote the {run(output, model, domain)} model to {output}.", file=sys.stderr)
