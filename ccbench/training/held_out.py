"""Keeping rows from an estimator, so that its error and its uncertainty can be measured on them."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

from ccbench.color.angles import angle
from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimator
from ccbench.estimators.batches import batches
from ccbench.scoring.pixel_wise import map_errors
from ccbench.tables.groups import fold_groups, split_groups
from ccbench.tables.maps import MapPrediction
from ccbench.training.examples import Examples
from ccbench.training.learner import Learner
from ccbench.training.seen import seen_by_start

logger = logging.getLogger(__name__)

INNER_FOLDS = 5
MOST_HELD_OUT = 1000

Unseen = tuple[Estimator, Examples]
"""An estimator, with rows that it was not fitted on."""


def held_out_rows(learner: Learner, examples: Examples) -> Array:
    """A mask of whole scenes, from the data sets that the start never met, if there are any."""
    fresh = ~seen_by_start(learner.start, examples)
    if not fresh.any():
        logger.warning(
            "The model to start from has trained on these images, so the held-out error and the "
            "uncertainty will come out too low. Train --from-scratch for true ones."
        )
        fresh = ~fresh
    share = min(learner.options.holdout, MOST_HELD_OUT / fresh.sum())
    groups = examples.groups[fresh]
    return np.isin(examples.groups, groups[split_groups(groups, share, learner.options.seed)])


def inner_folds(examples: Examples, seed: int) -> list[Array]:
    """Masks of whole scenes that hold out every row once."""
    count = int(np.clip(len(np.unique(examples.groups)), 2, INNER_FOLDS))
    folds = fold_groups(examples.groups, count, seed)
    return [folds == fold for fold in range(count)]


def error_summary(parts: Sequence[Unseen]) -> dict[str, float]:
    """The recovery error, in the RGB of the camera that took each image."""
    errors = np.array([error for part in parts for error in _errors(*part)])
    return {"n": len(errors), "mean": float(errors.mean()), "median": float(np.median(errors))}


def _errors(estimator: Estimator, examples: Examples) -> Iterator[float]:
    own, pool = examples.seen_by(None), examples.pool
    images = batches(examples.images(estimator.side))
    estimates = (estimate for batch in images for estimate in estimator.estimate(batch))
    for row, truth, gains, estimate in zip(
        own.rows, own.lights, examples.gains, estimates, strict=True
    ):
        light, maps = estimate.light / gains, pool.truths[pool.owners[row]].maps
        if maps is None:
            yield float(angle(light, truth).mean())
        else:
            light_map = light if light.ndim == 3 else light[None, None]
            yield map_errors(maps(pool.ids[row]), MapPrediction(light_map)).recovery
