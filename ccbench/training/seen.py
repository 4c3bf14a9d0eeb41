"""Recording what a model trains on, and recognising those images again."""

from collections.abc import Sequence

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.load import method_of
from ccbench.methods.model_file import Model
from ccbench.methods.provenance import TrainingSet, trained_on
from ccbench.training.examples import Examples
from ccbench.training.inputs import Inputs

_SIDE = 128


def training_sets(inputs: Inputs) -> list[TrainingSet]:
    """One for each data set and each folder of photos."""
    unknown, parts = np.empty(0, np.int64), inputs.examples.by_dataset()
    return [
        *(TrainingSet.of(dataset.name, rows.fingerprints(_SIDE)) for dataset, rows in parts),
        *(TrainingSet(name, len(files), unknown) for name, files in inputs.photos.items()),
    ]


def seen_rows(training: Sequence[TrainingSet], examples: Examples, side: int) -> Array:
    """A mask of the rows whose data set has images among these training sets.

    `side` is that at which the images are needed next, so that none is decoded twice.
    """
    seen = np.zeros(len(examples), dtype=bool)
    for owner in np.unique(examples.owners) if training else ():
        rows = examples.owners == owner
        prints = examples.take(rows).fingerprints(side)
        seen[rows] = bool(trained_on(training, prints, examples.pool.datasets[owner]))
    return seen


def seen_by_start(start: Model | None, examples: Examples) -> Array:
    """The same for the model that a training goes on from."""
    if start is None:
        return np.zeros(len(examples), dtype=bool)
    return seen_rows(start.training, examples, method_of(start, device="cpu").side)
