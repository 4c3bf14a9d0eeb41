"""`ccbench train` and `ccbench evaluate`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ccbench.cli.training_options import training_options
from ccbench.tables.wording import counted

if TYPE_CHECKING:
    from ccbench.training.results import Result

app = typer.Typer()

Folders = Annotated[list[str], Argument(metavar="FOLDER...", help="Labelled data sets.")]
Kinds = Annotated[
    str | None,
    Option(metavar="KINDS", help="Kinds with commas between them, or none. [default: all it has]"),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

_FIGURES = (
    "recovery.mean",
    "recovery.median",
    "recovery.trimean",
    "recovery.q95",
    "uncertainty.pcc",
    "uncertainty.srcc",
    "uncertainty.aurc",
)


@app.command()
@training_options()
def train(
    method: Annotated[str, Argument(help="ESTIMATOR or a model file, with or without +KIND.")],
    folders: Folders,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The file to write.")],
    uncertainty: Kinds = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Train a method and calibrate its uncertainty. Run it again to resume after a stop."""
    from ccbench.training.train import train

    models = train(method, folders, output, uncertainty=_kinds(uncertainty), **options)
    for path, model in models.items():
        if as_json:
            facts = {"model": str(path), "uncertainty": list(model.uncertainties), **model.notes}
            print(json.dumps(facts))
            continue
        kinds = ", ".join(model.uncertainties)
        print(f"Wrote {path}: {model.estimator}{f', with {kinds}' if kinds else ''}.")
        for each in model.stages or (model,):
            _print_held_out(each.estimator, each.notes)


@app.command()
@training_options("domain")
def evaluate(
    method: Annotated[
        str, Argument(help="ESTIMATOR, a model file or file.py:name, with or without +KIND.")
    ],
    folders: Folders,
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="For the results.")],
    protocol: Annotated[
        str | None,
        Option(
            help="folds, split, per-camera, leave-camera-out, leave-dataset-out or as-is. "
            "[default: as-is for a model file, split where there is one, else folds]"
        ),
    ] = None,
    uncertainty: Kinds = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Train and predict under a protocol: out-of-fold predictions, their cards and scores."""
    from ccbench.training.evaluate import evaluate

    kinds = _kinds(uncertainty)
    done = evaluate(method, folders, output, protocol=protocol, uncertainty=kinds, **options)
    if as_json:
        print(json.dumps([_described(result) for result in done.results], indent=2))
    else:
        print(_table(list(done.results)), end="")
        typer.echo(f"Wrote the predictions, their cards and scores to {output}.", err=True)


def _kinds(text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [kind for kind in text.replace(",", " ").split() if kind != "none"]


def _print_held_out(estimator: str, notes: Mapping[str, Any]) -> None:
    for key, when in (("held_out_before", "before"), ("held_out", "after")):
        if key in notes:
            images = counted(notes[key]["n"], "held-out image")
            errors = "mean error {mean:.2f}°, median {median:.2f}°".format(**notes[key])
            print(f"{estimator} {when} training, on {images}: {errors}")
    if "held_out_before" in notes and notes["held_out"]["mean"] > notes["held_out_before"]["mean"]:
        notice = "Training made it worse on those images. Check the labels, or add more scenes."
        typer.echo(notice, err=True)


def _described(result: "Result") -> dict[str, Any]:
    return {
        "method": result.method,
        "dataset": result.dataset,
        "seed": result.seed,
        "file": str(result.file),
        "protocol": result.card.protocol,
        "trained_on_scored_images": result.card.trained_on_scored_images,
        **result.scores,
    }


def _table(results: list["Result"]) -> str:
    """A row for each method and data set, with each figure averaged over the runs."""
    from ccbench.scoring.measures import MEASURES
    from ccbench.tables.export import Column, write_table

    measures = [MEASURES[key] for key in _FIGURES]
    runs: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        marked = result.method + " *" * result.card.trained_on_scored_images
        runs.setdefault((marked, result.dataset), []).append(result)
    rows = []
    for names, same in runs.items():
        figures: list[list[Any]] = [
            [(one.scores[m.group] or {}).get(m.name) for one in same] for m in measures
        ]
        means = [None if None in values else sum(values) / len(values) for values in figures]
        rows.append([*names, same[0].scores["n"], *means])
    count = len({result.seed for result in results})
    notes = [f"Protocol: {results[0].card.protocol}. Recovery error in degrees."]
    notes += [f"Each figure is the mean of {count} runs."] * (count > 1)
    notes += ["* Trained on images that it is scored on."] * any(m.endswith("*") for m, _ in runs)
    columns = [Column(measure.label, measure.decimals) for measure in measures]
    return write_table(["Method", "Data set", "Images", *columns], rows, "table", notes)
