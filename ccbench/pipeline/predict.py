"""Running a method over a data set, into a file that can be submitted."""

import os
import shlex
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from ccbench.board.card import NOT_STATED, Card
from ccbench.data.dataset import Dataset
from ccbench.data.sources import open_source
from ccbench.errors import UserError
from ccbench.files import replacing
from ccbench.methods.cards import update_card
from ccbench.methods.defaults import default_method
from ccbench.methods.load import MethodSource, load_method
from ccbench.methods.method import Method
from ccbench.methods.naming import own_code
from ccbench.pipeline.answers import answers_here, answers_on
from ccbench.pipeline.cluster import connected
from ccbench.pipeline.prediction_run import PredictionRun, Sharing
from ccbench.pipeline.shares import TRAINING_ROWS, fitted_shares, shares_of
from ccbench.tables.maps import write_maps
from ccbench.tables.predictions import Predictions, write_predictions

_ARCHIVES = (".npz", ".zip")


def predict(
    folder: str | os.PathLike[str] | Dataset,
    output: str | os.PathLike[str] | None = None,
    method: MethodSource | None = None,
    *,
    mixed: bool = False,
    fit: bool = False,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Predictions:
    """Estimate the light of each image that is to be scored, in flat memory.

    With `output`, write a table or, if `mixed`, a .npz of light maps, whole or not at all, and a
    card beside it. `progress` is told how many images are done, and how many there are.
    With `fit`, the user's own estimator is first fitted on the rows marked `train`.
    With the address of a Dask `scheduler`, its workers read and estimate the images on `device`.

    Returns:
        Each image's light and uncertainty; of a light map, its mean.
    """
    path = None if output is None else Path(output).expanduser()
    if path and mixed and path.suffix.lower() not in _ARCHIVES:
        raise UserError(f"{path}: --mixed writes a light map for each image. Name a .npz file.")
    dataset = folder if isinstance(folder, Dataset) else open_source(os.fspath(folder))
    source = default_method(mixed) if method is None else method
    if fit and scheduler:
        raise UserError("What --fit learns stays in this process. Leave out --scheduler.")
    with connected(scheduler) as cluster:
        runnable = load_method(source, "cpu" if cluster else device)
        shares = _fitting(source, runnable) if fit else shares_of
        answers = partial(answers_on, cluster, source, device) if cluster else answers_here
        run = PredictionRun(dataset, runnable, shares, answers, progress)
        if path is None:
            deque(run.estimates(), maxlen=0)
            return run.predictions
        run.check_output(path)
        with replacing(path) as unfinished, unfinished.open("wb") as file:
            (_write_maps if mixed or path.suffix.lower() == ".npz" else _write_table)(run, file)
    # Cards are public, so the command names no folders.
    named = Path(method).name if isinstance(method, str | os.PathLike) else runnable.name
    words = ["ccbench", "predict", dataset.name, "-o", path.name, "--method", named]
    command = shlex.join(words + ["--mixed"] * mixed + ["--fit"] * fit)
    update_card(path, command, partial(_fitted_on, dataset) if fit else run.stated)
    return run.predictions


def _fitting(source: MethodSource, method: Method) -> Sharing:
    own = own_code(source)
    if not hasattr(own, "fit"):
        raise UserError(
            f"--fit is for your own class with a fit(images, lights), and {method.plain.name} is "
            "none. Leave it out; `ccbench train` fits the built-in methods."
        )
    return partial(fitted_shares, own)


def _fitted_on(dataset: Dataset, card: Card) -> Card:
    """What else the method has trained on is for its authors to state."""
    data = dataset.name if card.training_data == NOT_STATED else card.training_data
    return replace(card, protocol=TRAINING_ROWS, training_data=data)


def _write_table(run: PredictionRun, file: IO[bytes]) -> None:
    if any(estimate.light.ndim != 1 for _, estimate in run.estimates()):
        raise UserError(
            f"{run.method.name} gives a light for each pixel, which a table cannot hold. "
            "Add --mixed, and name a .npz file."
        )
    table = run.predictions
    file.write(write_predictions(table.ids, table.lights, table.uncertainty).encode())


def _write_maps(run: PredictionRun, file: IO[bytes]) -> None:
    maps = (
        (id_, estimate.light, estimate.maps.get("uncertainty", estimate.uncertainty))
        for id_, estimate in run.estimates()
    )
    write_maps(file, maps)
