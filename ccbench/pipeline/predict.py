"""Running a method over a data set, into a file that can be submitted."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ccbench.data.dataset import Dataset, open_dataset
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.files import replacing
from ccbench.methods.defaults import default_method
from ccbench.methods.load import MethodSource, load_method
from ccbench.pipeline.prediction_run import PredictionRun
from ccbench.tables.predictions import Predictions, write_predictions


def predict(
    folder: str | os.PathLike[str] | Dataset,
    output: str | os.PathLike[str] | None = None,
    method: MethodSource | None = None,
    *,
    mixed: bool = False,
    device: str = "auto",
    progress: Callable[[int, int], object] | None = None,
) -> Predictions:
    """Estimate the light of each image that is to be scored, in flat memory.

    With `output`, write the table, whole or not at all, and a card beside it. `progress` is told
    how many images are done, and how many there are.
    """
    dataset = folder if isinstance(folder, Dataset) else open_dataset(Path(folder))
    runnable = load_method(default_method("raw", mixed) if method is None else method, device)
    run = PredictionRun(dataset, runnable, progress)
    if output is None:
        return _table(run)
    path = Path(output).expanduser()
    run.check_output(path)
    with replacing(path) as partial:
        predictions = _table(run)
        text = write_predictions(predictions.ids, predictions.lights, predictions.uncertainty)
        partial.write_text(text, encoding="utf-8", newline="")
    run.write_card(path)
    return predictions


def _table(run: PredictionRun) -> Predictions:
    rows = {id_: row for row, id_ in enumerate(run.ids)}
    lights, uncertainty = np.empty((len(rows), 3)), np.full(len(rows), np.nan)
    for id_, estimate in _global(run):
        lights[rows[id_]] = estimate.light
        uncertainty[rows[id_]] = np.nan if estimate.uncertainty is None else estimate.uncertainty
    ids, missing = np.array(run.ids, dtype=object), np.isnan(uncertainty)
    if missing.any() and not missing.all():
        raise UserError(
            f"{run.method.name} gave no uncertainty for the image {ids[missing.argmax()]}. "
            "Give one for every image, or for none."
        )
    return Predictions(ids, lights, None if missing.all() else uncertainty)


def _global(run: PredictionRun) -> Iterator[tuple[str, Estimate]]:
    for id_, estimate in run.estimates():
        if estimate.light.ndim != 1:
            raise UserError(
                f"{run.method.name} gives a light for each pixel, which a table cannot hold. "
                "Add --mixed, and name a .npz file."
            )
        yield id_, estimate
