"""Is a lead real? Ranks, rank ranges, ties and comparisons, from paired replicates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.bootstrap import TAILS, around, interval
from ccbench.scoring.measures import Measure

# Figures this close are equal: the same estimates, saved by two programs, differ by rounding.
_SAME = 1e-6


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
    gaps[np.abs(gaps) <= _SAME] = 0
    ahead = gaps > 0 if measure.higher_is_better else gaps < 0
    wins = (np.count_nonzero(ahead) + np.count_nonzero(gaps == 0) / 2) / len(gaps)
    difference = values[0] - values[1] if abs(values[0] - values[1]) > _SAME else 0.0
    return Comparison(difference, around(difference, interval(gaps)), float(wins))


def ranks(measure: Measure, values: Sequence[float | None]) -> dict[int, int]:
    """By the index of each defined figure, best first. Equal ones keep their order."""
    defined = [index for index, value in enumerate(values) if value is not None]
    places = _places(_costs(measure, [values[index] for index in defined])[None])[0]
    return {index: rank for rank, index in sorted(zip(places.tolist(), defined, strict=True))}


def standings(
    measure: Measure, values: Sequence[float | None], replicates: Sequence[Array | None]
) -> list[Standing]:
    """Best first, and undefined figures last; equal ones keep their order.

    Going down the ranking, an entry joins the tier above unless the resamples separate it from that
    tier's leader. So a long chain of near neighbours does not become one tie.
    """
    ranked = ranks(measure, values)
    unranked = [Standing(index) for index in range(len(values)) if index not in ranked]
    if not ranked:
        return unranked
    resampled = _costs(measure, [replicates[index] for index in ranked])
    tiers = _tiers(list(ranked.values()), resampled)
    sizes = Counter(tiers)
    return [
        Standing(index, rank, (min(best, rank), max(worst, rank)), tier, sizes[tier] > 1)
        for (index, rank), (best, worst), tier in zip(
            ranked.items(), _rank_ranges(resampled), tiers, strict=True
        )
    ] + unranked


def _costs(measure: Measure, values: Sequence[object]) -> Array:
    return -np.array(values) if measure.higher_is_better else np.array(values)


def _tiers(places: list[int], costs: Array) -> list[int]:
    tiers, leader = [], 0
    for row, rank in enumerate(places):
        behind = np.count_nonzero(costs[row] - costs[leader] > _SAME) / costs.shape[1]
        if behind > TAILS[1] and rank != places[row - 1]:
            leader = row
        tiers.append(places[leader])
    return tiers


def _places(costs: Array) -> Array:
    """The ranks within each row. Equal costs share the better one, and NaN comes last."""
    order = costs.argsort(axis=1)
    places = np.tile(np.arange(1, costs.shape[1] + 1, dtype=np.int32), (len(costs), 1))
    places[:, 1:][np.diff(np.take_along_axis(costs, order, axis=1)) <= _SAME] = 0
    np.put_along_axis(places, order, np.maximum.accumulate(places, axis=1), axis=1)
    return places


def _rank_ranges(costs: Array) -> list[list[int]]:
    """Of entries x resamples."""
    by_entry = np.ascontiguousarray(_places(np.ascontiguousarray(costs.T)).T)
    cut = int(TAILS[0] * (costs.shape[1] - 1))
    return list(np.sort(by_entry, axis=1)[:, [cut, -1 - cut]].tolist())
