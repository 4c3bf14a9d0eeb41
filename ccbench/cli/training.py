"""`ccbench train` and `ccbench evaluate`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from ccbench.training.results import Result

app = typer.Typer()

Folders = Annotated[list[str], Argument(metavar="FOLDER...", help="Labelled data sets.")]
Kinds = Annotated[
    str | None,
    Option(metavar="KINDS", help="Kinds with commas between them, or none. [default: all it has]"),
]
Seed = Annotated[int, Option(help="The same seed gives the same model.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Paper = Annotated[bool, Option("--paper", help="The published sizes, schedule and three runs.")]
Runs = Annotated[int | None, Option(help="Train this many times, with successive seeds.")]
Epochs = Annotated[int | None, Option(help="Passes over the training images.")]
Steps = Annotated[int | None, Option(help="Batches to train on, in place of --epochs.")]
BatchSize = Annotated[int | None, Option(help="Images in a batch, over all processes.")]
LearningRate = Annotated[float | None, Option(help="The schedule's highest.")]
Size = Annotated[int | None, Option(help="The side of the square that a new network sees.")]
Start = Annotated[
    str | None,
    Option("--from", metavar="MODEL", help="Go on from this model, not the shipped one."),
]
FromScratch = Annotated[bool, Option("--from-scratch", help="Start from random weights.")]
ImageNet = Annotated[Path | None, Option(help="torchvision's SqueezeNet 1.1 weights, for fc4.")]
Domain = Annotated[str, Option(help="The images that the model is for: raw or photo.")]
Holdout = Annotated[float, Option(help="The share of the rows kept to calibrate on.")]
L1Weight = Annotated[float | None, Option(help="Of the uncertainty loss. [default: 2.56e-5]")]
CorrelationWeight = Annotated[float | None, Option(help="Of the uncertainty loss. [default: 2.55]")]
Width = Annotated[int | None, Option(help="Channels in a new pixel-wise U-Net's first level.")]
Depth = Annotated[int | None, Option(help="Levels of a new pixel-wise U-Net.")]
TvWeight = Annotated[float | None, Option(help="Of a light map's total variation in the loss.")]
LabelNoise = Annotated[float | None, Option(help="On the mixture weights, as a share of each.")]
Filtered = Annotated[str | None, Option(help="What PWCC's filter smooths: light, image or none.")]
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
def train(
    context: typer.Context,
    method: Annotated[str, Argument(help="ESTIMATOR or a model file, with or without +KIND.")],
    folders: Folders,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The file to write.")],
    uncertainty: Kinds = None,
    start: Start = None,
    from_scratch: FromScratch = False,
    imagenet: ImageNet = None,
    paper: Paper = False,
    epochs: Epochs = None,
    steps: Steps = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    size: Size = None,
    domain: Domain = "raw",
    holdout: Holdout = 0.2,
    l1_weight: L1Weight = None,
    correlation_weight: CorrelationWeight = None,
    width: Width = None,
    depth: Depth = None,
    tv_weight: TvWeight = None,
    label_noise: LabelNoise = None,
    filtered: Filtered = None,
    seed: Seed = 0,
    runs: Runs = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train a method and calibrate its uncertainty. Run it again to resume after a stop."""
    from ccbench.training.train import train

    models = train(method, folders, output, uncertainty=_kinds(uncertainty), **_options(context))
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
def evaluate(
    context: typer.Context,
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
    start: Start = None,
    from_scratch: FromScratch = False,
    imagenet: ImageNet = None,
    paper: Paper = False,
    epochs: Epochs = None,
    steps: Steps = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    size: Size = None,
    holdout: Holdout = 0.2,
    l1_weight: L1Weight = None,
    correlation_weight: CorrelationWeight = None,
    width: Width = None,
    depth: Depth = None,
    tv_weight: TvWeight = None,
    label_noise: LabelNoise = None,
    filtered: Filtered = None,
    seed: Seed = 0,
    runs: Runs = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train and predict under a protocol: out-of-fold predictions, their cards and scores."""
    from ccbench.training.evaluate import evaluate

    kinds, options = _kinds(uncertainty), _options(context)
    done = evaluate(method, folders, output, protocol=protocol, uncertainty=kinds, **options)
    if as_json:
        print(json.dumps([_described(result) for result in done.results], indent=2))
    else:
        print(_table(list(done.results)), end="")


def _kinds(text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [kind for kind in text.replace(",", " ").split() if kind != "none"]


def _options(context: typer.Context) -> dict[str, Any]:
    """The command's parameters that are fields of `Options`."""
    from ccbench.training.options import Options

    names = Options.__dataclass_fields__.keys()
    return {name: value for name, value in context.params.items() if name in names}


def _print_held_out(estimator: str, notes: Mapping[str, Any]) -> None:
    for key, when in (("held_out_before", "before"), ("held_out", "after")):
        if key in notes:
            line = "on {n} held-out images: mean error {mean:.2f}°, median {median:.2f}°"
            print(f"{estimator} {when} training,", line.format(**notes[key]))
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
