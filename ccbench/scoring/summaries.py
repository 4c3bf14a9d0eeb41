"""The summaries of a set of errors. Each gives one value for each sample."""

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.samples import Samples


def mean(errors: Samples) -> Array:
    """Rounding must not carry it past the mean of either quarter."""
    return np.asarray(np.clip(errors.mean(errors.order.values), *errors.quarter_means))


def median(errors: Samples) -> Array:
    return np.asarray(errors.quantiles(0.5)[0])


def trimean(errors: Samples) -> Array:
    q1, q2, q3 = errors.quantiles(0.25, 0.5, 0.75)
    return np.asarray((q1 + 2 * q2 + q3) / 4)


def best25(errors: Samples) -> Array:
    return errors.quarter_means[0]


def worst25(errors: Samples) -> Array:
    return errors.quarter_means[1]


def q95(errors: Samples) -> Array:
    return np.asarray(errors.quantiles(0.95)[0])


def q99(errors: Samples) -> Array:
    return np.asarray(errors.quantiles(0.99)[0])
