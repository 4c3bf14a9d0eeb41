"""Many samples of the same images at once.

A sample is a row of counts: how often it holds each image. A row of ones is the data as they are,
so the figures and their bootstrap replicates come from the same arithmetic. The values are sorted
once, and no sample is sorted again.
"""

from dataclasses import dataclass
from functools import cached_property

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

    @cached_property
    def _end_to_end(self) -> tuple[Array, Array]:
        """Where each sample starts, and the totals running on through all: one search serves."""
        starts = (np.cumsum(self.sizes) - self.sizes)[:, None]
        return starts, (self.totals + starts).ravel()

    def nth(self, places: Array) -> Array:
        """Each sample's values at its row of B x K `places`, counted from 0."""
        starts, totals = self._end_to_end
        found = totals.searchsorted(starts + places, side="right")
        return self.order.values[found % len(self.order.values)]

    def quantiles(self, *shares: float) -> Array:
        """K x B, by NumPy's default method."""
        below, above, weight = quantile_places(self.sizes, shares)
        low, high = self.nth(below), self.nth(above)
        return np.asarray(low + weight * (high - low)).T

    @cached_property
    def quarter_means(self) -> tuple[Array, Array]:
        """Of the lowest and of the highest quarter: its bound, plus the mean excess over that."""
        sizes, values = self.sizes, self.order.values
        lowest, first_highest = np.maximum(1, sizes // 4), 3 * sizes // 4
        top, bottom = self.nth(np.column_stack([lowest - 1, first_highest])).T
        head, tail = values.searchsorted(top.max()), values.searchsorted(bottom.min())
        under = np.vecdot(np.maximum(top[:, None] - values[:head], 0), self.counts[:, :head])
        over = np.vecdot(np.maximum(values[tail:] - bottom[:, None], 0), self.counts[:, tail:])
        return np.maximum(top - under / lowest, values[0]), bottom + over / (sizes - first_highest)

    @cached_property
    def varies(self) -> Array:
        lowest, highest = self.nth((self.sizes[:, None] - 1) * np.array([0, 1])).T
        return np.asarray(lowest < highest)

    def mean(self, values: Array) -> Array:
        """Each sample's mean of N, or B x N, values in this order."""
        return np.asarray(np.einsum("bn,bn->b", self.counts, np.atleast_2d(values)) / self.sizes)


def quantile_places(sizes: Array, shares: tuple[float, ...]) -> tuple[Array, Array, Array]:
    """The two places between which NumPy's default quantile lies, and the second's weight."""
    last = np.maximum(sizes[..., None] - 1, 0)
    exact = last * np.array(shares)
    below = exact.astype(np.int64)
    return below, np.minimum(below + 1, last), exact - below
