"""Many samples of the same images at once.

A sample is a row of counts: how often it holds each image. A row of ones is the data as they are,
so the figures and their bootstrap replicates come from the same arithmetic. The values are sorted
once, and no sample is sorted again.
"""

from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array


@dataclass(frozen=True, eq=False)
class Order:
    """N values in rising order: `values` is the original array taken at `rows`.

    `ends` is the last position of each run of equal values.
    """

    rows: Array
    values: Array
    ends: Array

    @classmethod
    def of(cls, values: Array, ids: Array | None = None) -> "Order":
        """Equal values go by `ids`, where those are given."""
        rows = np.argsort(values)
        ordered = values[rows]
        ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
        if ids is not None and len(ends) < len(values):
            by_id = np.array(sorted(range(len(ids)), key=ids.tolist().__getitem__))
            rows = by_id[np.argsort(values[by_id], kind="stable")]
        return cls(rows, ordered, ends)

    @property
    def has_ties(self) -> bool:
        return len(self.ends) < len(self.values)

    def positions(self) -> Array:
        """Where each original value stands."""
        positions = np.empty_like(self.rows)
        positions[self.rows] = np.arange(len(self.rows))
        return positions


@dataclass(frozen=True, eq=False)
class Samples:
    """B x N `counts` in the order of `order`, and their running totals along each row."""

    order: Order
    counts: Array
    totals: Array

    @classmethod
    def of(cls, order: Order, counts: Array) -> "Samples":
        counts = counts.take(order.rows, axis=1)
        return cls(order, counts.astype(np.float64), counts.cumsum(axis=1, dtype=np.int64))

    @property
    def sizes(self) -> Array:
        return self.totals[:, -1]

    def nth(self, places: Array) -> Array:
        """Each sample's values at its row of B x K `places`, counted from 0."""
        found = [
            totals.searchsorted(wanted, side="right")
            for totals, wanted in zip(self.totals, places, strict=True)
        ]
        return self.order.values[np.array(found)]

    def sum(self, values: Array) -> Array:
        """Each sample's sum of N, or B x N, values in this order."""
        return np.asarray(np.einsum("bn,bn->b", self.counts, np.atleast_2d(values)))

    def mean(self, values: Array) -> Array:
        return np.asarray(self.sum(values) / self.sizes)


def quantile_places(sizes: Array, shares: tuple[float, ...]) -> tuple[Array, Array, Array]:
    """The two places between which NumPy's default quantile lies, and the second's weight."""
    last = np.maximum(sizes[..., None] - 1, 0)
    exact = last * np.array(shares)
    below = exact.astype(np.int64)
    return below, np.minimum(below + 1, last), exact - below
