"""Running a method over a data set, into a file that can be submitted."""

import os
import shlex
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from ccbench.data.dataset import Dataset
from ccbench.data.sources import open_source
from ccbench.errors import UserError
from ccbench.files import replacing
from ccbench.methods.cards import update_card
from ccbench.methods.defaults import default_method
from ccbench.methods.load import MethodSource, load_method
from ccbench.pipeline.answers import answers_here, answers_on
from ccbench.pipeline.cluster import connected
from ccbench.pipeline.prediction_run import PredictionRun
from ccbench.tables.maps import write_maps
from ccbench.tables.predictions import Predictions, write_predictions

_ARCHIVES = (".npz", ".zip")


def predict(
    folder: str | os.PathLike[str] | Dataset,
    output: str | os.PathLike[str] | None = None,
    method: MethodSource | None = None,
    *,
    mixed: bool = False,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Predictions:
    """Estimate the light of each image that is to be scored, in flat memory.

    With `output`, write a table or, if `mixed`, a .npz of light maps, whole or not at all, and a
    card beside it. `progress` is told how many images are done, and how many there are.
    With the address of a Dask `scheduler`, its workers read and estimate the images on `device`.

    Returns:
        Each image's light and uncertainty; of a light map, its mean.
    """
    path = None if output is None else Path(output).expanduser()
    if path and mixed and path.suffix.lower() not in _ARCHIVES:
        raise UserError(f"{path}: --mixed writes a light map for each image. Name a .npz file.")
    dataset = folder if isinstance(folder, Dataset) else open_source(os.fspath(folder))
    source = default_method(mixed) if method is None else method
    with connected(scheduler) as cluster:
        runnable = load_method(source, "cpu" if cluster else device)
        answers = partial(answers_on, cluster, source, device) if cluster else answers_here
        run = PredictionRun(dataset, runnable, answers, progress)
        if path is None:
            deque(run.estimates(), maxlen=0)
            return run.predictions
        run.check_output(path)
        with replacing(path) as unfinished, unfinished.open("wb") as file:
            (_write_maps if mixed or path.suffix.lower() == ".npz" else _write_table)(run, file)
    named = Path(method).name if isinstance(method, str | os.PathLike) else runnable.name
    words = ["ccbench", "predict", dataset.name, "-o", path.name, "--method", named]
    command = shlex.join(words + ["--mixed"] * mixed)  # Cards are public: no folders.
    update_card(path, command, run.stated)
    return run.predictions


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
