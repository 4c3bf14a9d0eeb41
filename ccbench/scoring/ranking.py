"""Is a lead real? Ranks, rank ranges, ties and comparisons, from paired replicates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.bootstrap import TAILS, interval
from ccbench.scoring.measures import Measure


@dataclass(frozen=True)
class Standing:
    """An entry's place.

    Attributes:
        index: which of the given entries this is.
        rank: by its figure, from 1; equal figures share one. None if the figure is undefined.
        rank_range: its best and worst rank over 95% of the resamples.
        tier: the rank of the best entry that it is tied with, or else its own.
        tied: whether its tier holds another entry.
    """

    index: int
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    tier: int | None = None
    tied: bool = False


@dataclass(frozen=True)
class Comparison:
    """First minus second, its 95% interval, and the share of resamples in which the first wins."""

    difference: float
    interval: tuple[float, float] | None
    wins: float

    @property
    def separated(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


def compare(
    measure: Measure, values: tuple[float, float], replicates: tuple[Array, Array]
) -> Comparison:
    gaps = replicates[0] - replicates[1]
    ahead = gaps > 0 if measure.higher_is_better else gaps < 0
    wins = (np.count_nonzero(ahead) + np.count_nonzero(gaps == 0) / 2) / len(gaps)
    return Comparison(values[0] - values[1], interval(gaps), float(wins))


def standings(
    measure: Measure, values: Sequence[float | None], replicates: Sequence[Array | None]
) -> list[Standing]:
    """Best first, and undefined figures last; equal ones keep their order.

    Going down the ranking, an entry joins the tier above unless the resamples separate it from that
    tier's leader. So a long chain of near neighbours does not become one tie.
    """
    sign = -1 if measure.higher_is_better else 1
    costs = {index: sign * value for index, value in enumerate(values) if value is not None}
    order = sorted(costs, key=costs.__getitem__)
    unranked = [Standing(index) for index in range(len(values)) if index not in costs]
    if not order:
        return unranked
    ordered = np.array([costs[index] for index in order])
    ranks = (ordered.searchsorted(ordered) + 1).tolist()
    resampled = sign * np.array([replicates[index] for index in order])
    tiers = _tiers(ranks, resampled)
    sizes = Counter(tiers)
    return [
        Standing(index, rank, (min(best, rank), max(worst, rank)), tier, sizes[tier] > 1)
        for index, rank, (best, worst), tier in zip(
            order, ranks, _rank_ranges(resampled), tiers, strict=True
        )
    ] + unranked


def _tiers(ranks: list[int], costs: Array) -> list[int]:
    tiers, leader = [], 0
    for row, rank in enumerate(ranks):
        behind = np.count_nonzero(costs[row] > costs[leader]) / costs.shape[1]
        if behind > TAILS[1] and rank != ranks[row - 1]:
            leader = row
        tiers.append(ranks[leader])
    return tiers


def _rank_ranges(costs: Array) -> list[list[int]]:
    """Of entries x resamples. Equal costs share the better rank, and NaN comes last."""
    by_resample = np.ascontiguousarray(costs.T)
    order = by_resample.argsort(axis=1)
    ordered = np.take_along_axis(by_resample, order, axis=1)
    places = np.tile(np.arange(1, len(costs) + 1, dtype=np.int32), (len(ordered), 1))
    places[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = 0
    ranks = np.empty_like(places)
    np.put_along_axis(ranks, order, np.maximum.accumulate(places, axis=1), axis=1)
    cut = int(TAILS[0] * (len(ranks) - 1))
    return list(np.sort(np.ascontiguousarray(ranks.T), axis=1)[:, [cut, -1 - cut]].tolist())
