"""Recording what a model trains on, and recognising those images again."""

from collections.abc import Sequence

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.provenance import TrainingSet, fingerprint, trained_on
from ccbench.training.examples import Examples
from ccbench.training.inputs import Inputs

_SIDE = 128


def training_sets(inputs: Inputs) -> list[TrainingSet]:
    """One for each data set and each folder of photos."""
    unknown, parts = np.empty(0, np.int64), inputs.examples.by_dataset()
    return [
        *(TrainingSet.of(dataset.name, rows.images(_SIDE)) for dataset, rows in parts),
        *(TrainingSet(name, len(files), unknown) for name, files in inputs.photos.items()),
    ]


def seen_rows(training: Sequence[TrainingSet], examples: Examples) -> Array:
    """A mask of the rows whose data set has images among these training sets."""
    seen = np.zeros(len(examples), dtype=bool)
    own = examples.seen_by(None)
    for owner in np.unique(own.owners) if training else ():
        rows = own.owners == owner
        seen[rows] = bool(trained_on(training, map(fingerprint, own.take(rows).images(_SIDE))))
    return seen
