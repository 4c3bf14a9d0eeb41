"""Recording what a model trains on, and recognising those images again."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.provenance import TrainingSet, fingerprint, trained_on
from ccbench.training.examples import Examples

_SIDE = 128


def training_sets(examples: Examples, photos: Mapping[str, Sequence[Path]]) -> list[TrainingSet]:
    """One for each data set and each folder of photos."""
    own = examples.seen_by(None)
    labelled = [
        TrainingSet.of(own.pool.datasets[owner].name, own.take(own.owners == owner).images(_SIDE))
        for owner in np.unique(own.owners)
    ]
    albums = [
        TrainingSet(name, len(files), np.empty(0, np.int64)) for name, files in photos.items()
    ]
    return labelled + albums


def seen_rows(training: Sequence[TrainingSet], examples: Examples) -> Array:
    """A mask of the rows whose data set has images among these training sets."""
    seen = np.zeros(len(examples), dtype=bool)
    own = examples.seen_by(None)
    for owner in np.unique(own.owners) if training else ():
        rows = own.owners == owner
        seen[rows] = bool(trained_on(training, map(fingerprint, own.take(rows).images(_SIDE))))
    return seen
