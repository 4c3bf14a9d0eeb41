"""What a user's folders give to train on: real maps as they are, and made scenes from the rest."""

from collections.abc import Callable

import numpy as np
import torch

from ccbench.color.arrays import Array
from ccbench.training.examples import Examples
from ccbench.training.mixed.lit import Lit, joined
from ccbench.training.mixed.made import MadeScenes
from ccbench.training.mixed.mapped import MappedScenes

Source = Callable[[torch.Generator, int], Lit]
"""Draws a batch of this many scenes."""

_LEAST_REAL = 0.25
"""The share of a batch that real maps get, however few they are."""


def has_maps(examples: Examples) -> Array:
    """A mask of the rows whose truth is a light map."""
    mapped = np.array([truth.maps is not None for truth in examples.pool.truths], dtype=bool)
    return np.asarray(mapped[examples.owners])


def source_of(examples: Examples, size: int, device: torch.device) -> Source:
    real = has_maps(examples)
    if not real.any():
        return MadeScenes.of(examples, size, device).batch
    mapped = MappedScenes.of(examples.take(real), size, device)
    if real.all():
        return mapped.batch
    made = MadeScenes.of(examples.take(~real), size, device)

    def both(generator: torch.Generator, count: int) -> Lit:
        some = int(np.clip(round(count * max(real.mean(), _LEAST_REAL)), 1, count - 1))
        return joined([mapped.batch(generator, some), made.batch(generator, count - some)])

    return both
