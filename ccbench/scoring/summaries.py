"""The summaries of a set of errors."""

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.samples import Samples, quantile_places

_QUANTILES = (0.25, 0.5, 0.75, 0.95, 0.99)


def summaries(errors: Samples) -> dict[str, Array]:
    """Each summary, for each sample."""
    sizes, values = errors.sizes, errors.order.values
    best, first_worst = np.maximum(1, sizes // 4), 3 * sizes // 4
    below, above, weight = quantile_places(sizes, _QUANTILES)
    found = errors.nth(np.column_stack([below, above, best - 1, first_worst]))
    low, high, (top, bottom) = found[:, :5], found[:, 5:10], found[:, 10:].T
    q1, median, q3, q95, q99 = (low + weight * (high - low)).T

    # A tail's mean is its bound plus the mean excess over it; the other images add nothing.
    head, tail = values.searchsorted(top.max()), values.searchsorted(bottom.min())
    under = np.maximum(top[:, None] - values[:head], 0) * errors.counts[:, :head]
    over = np.maximum(values[tail:] - bottom[:, None], 0) * errors.counts[:, tail:]
    best25 = np.maximum(top - under.sum(axis=1) / best, values[0])
    worst25 = bottom + over.sum(axis=1) / (sizes - first_worst)
    return {
        "mean": np.clip(errors.mean(values), best25, worst25),
        "median": median,
        "trimean": (q1 + 2 * median + q3) / 4,
        "best25": best25,
        "worst25": worst25,
        "q95": q95,
        "q99": q99,
    }
