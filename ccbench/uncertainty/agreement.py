"""How well candidate scores follow the errors: the criterion for choosing among them."""

import numpy as np

from ccbench.color.arrays import Array


def correlations(scores: Array, errors: Array) -> tuple[Array, Array]:
    """Pearson and Spearman of each row of scores with the errors. A constant row gets zero."""
    return _pearson(scores, errors), _pearson(np.array([_ranks(s) for s in scores]), _ranks(errors))


def agreement(scores: Array, errors: Array) -> Array:
    """The mean of the two correlations."""
    pearson, spearman = correlations(scores, errors)
    return np.asarray((pearson + spearman) / 2)


def _pearson(rows: Array, target: Array) -> Array:
    rows, target = rows - rows.mean(axis=1, keepdims=True), target - target.mean()
    spread = np.linalg.norm(rows, axis=1) * np.linalg.norm(target)
    return np.asarray(rows @ target / np.where(spread > 1e-9, spread, np.inf))


def _ranks(values: Array) -> Array:
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[positions])
