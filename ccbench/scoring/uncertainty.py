"""How well uncertainty foretells the recovery error. An undefined measure is NaN."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.samples import Order, Samples, quantile_places

BINS = 10
FEWEST_TO_BIN = 20


@dataclass(frozen=True, eq=False)
class Paired:
    """The same samples by rising uncertainty and by rising error.

    `places` says where each image of `sure` stands in `errors`.
    """

    sure: Samples
    errors: Samples
    places: Array

    @cached_property
    def e(self) -> Array:
        """The errors, by rising uncertainty."""
        return self.errors.order.values[self.places]

    @property
    def u(self) -> Array:
        """The uncertainties, rising. Any finite number may be among them."""
        return self.sure.order.values

    @cached_property
    def area(self) -> Array:
        return _area(self.sure, self.e)

    @cached_property
    def bins(self) -> tuple[Array, Array]:
        return _bin_figures(self.sure, self.places, self.errors.order.values)


def aurc(pairs: Paired) -> Array:
    return pairs.area


def ause(pairs: Paired) -> Array:
    return np.asarray(np.maximum(pairs.area - _area(pairs.errors, pairs.errors.order.values), 0))


def mae(pairs: Paired) -> Array:
    scale = max(_largest(pairs.u), 1.0)
    return pairs.sure.mean(np.abs(pairs.u - pairs.e) / scale) * scale


def pcc(pairs: Paired) -> Array:
    scaled = pairs.u / (_largest(pairs.u) or 1.0)
    u, e = (values - pairs.sure.mean(values)[:, None] for values in (scaled, pairs.e))
    return _if_both_vary(pairs, u, e)


def srcc(pairs: Paired) -> Array:
    return _if_both_vary(pairs, _ranks(pairs.sure), _ranks(pairs.errors).take(pairs.places, axis=1))


def usability_m(pairs: Paired) -> Array:
    return _trend(pairs.sure, pairs.bins[0])


def usability_w(pairs: Paired) -> Array:
    return _trend(pairs.sure, pairs.bins[1])


def _largest(rising: Array) -> float:
    """In magnitude. Values are divided by it before they are summed or squared."""
    return float(max(-rising[0], rising[-1]))


def _if_both_vary(pairs: Paired, u: Array, e: Array) -> Array:
    defined = pairs.sure.varies & pairs.errors.varies
    return np.where(defined, _correlation(pairs.sure.counts, u, e), np.nan)


def _correlation(counts: Array, x: Array, y: Array) -> Array:
    """Of values whose mean is zero."""
    weighted = counts * x
    xy, xx, yy = (np.vecdot(a, b) for a, b in ((weighted, y), (weighted, x), (counts * y, y)))
    spread = np.sqrt(xx) * np.sqrt(yy)
    return np.asarray(np.clip(xy / np.where(spread > 0, spread, np.nan), -1, 1))


def _runs(samples: Samples) -> tuple[Array, Array]:
    """The running totals at the end of each run of equal values, and the count within it."""
    if not samples.order.has_ties:
        return samples.totals, samples.counts
    totals = samples.totals.take(samples.order.ends, axis=1)
    return totals, np.diff(totals, axis=1, prepend=0)


def _spread_over_runs(order: Order, values: Array) -> Array:
    return np.repeat(values, np.diff(order.ends, prepend=-1), axis=1) if order.has_ties else values


def _ranks(samples: Samples) -> Array:
    """Average ranks, less their mean."""
    totals, counts = _runs(samples)
    return _spread_over_runs(samples.order, totals - (counts + samples.sizes[:, None]) / 2)


def _area(samples: Samples, errors: Array) -> Array:
    """The i-th of n errors enters the means of the first i..n, so it weighs H(n) - H(i - 1).

    Equal values share their mean error, which is the same as sharing their mean weight.
    """
    harmonic = np.append(0, np.cumsum(1 / np.arange(1, samples.sizes.max() + 1)))
    totals, counts = _runs(samples)
    spent = np.diff(np.append(0, np.cumsum(harmonic)).take(totals), axis=1, prepend=0)
    mean_spent = _spread_over_runs(samples.order, spent / np.maximum(counts, 1))
    weighted = samples.mean(errors) * harmonic[samples.sizes] - samples.mean(errors * mean_spent)
    return np.asarray(weighted)


def _bin_figures(samples: Samples, places: Array, errors: Array) -> tuple[Array, Array]:
    """B x 10 medians, and widths Q95 - Q5, of bins cut as `numpy.array_split` does."""
    whole, extra = np.divmod(samples.sizes[:, None], BINS)
    sizes = whole + (np.arange(BINS) < extra)
    starts = np.cumsum(sizes).reshape(sizes.shape) - sizes
    # One sort of (bin, place) keys puts every bin of every sample in order.
    kind = np.min_scalar_type(max(sizes.size * len(errors), 2**16))
    keys = np.tile(places.astype(kind), len(sizes)).repeat(samples.counts.astype(np.intp).ravel())
    keys += (np.arange(sizes.size, dtype=kind) * len(errors)).repeat(sizes.ravel())
    keys.sort()
    below, above, weight = quantile_places(sizes, (0.05, 0.5, 0.95))
    low, high = (
        errors[keys.take(starts[..., None] + at, mode="clip") % len(errors)]
        for at in (below, above)
    )
    q5, median, q95 = np.moveaxis(low + weight * (high - low), -1, 0)
    return median, q95 - q5


def _trend(sure: Samples, figures: Array) -> Array:
    """Spearman's correlation of each row of the bins' figures with its order."""
    ranks = np.sign(figures[:, :, None] - figures[:, None, :]).sum(axis=2)
    trend = _correlation(np.ones(BINS), ranks, np.arange(BINS) - (BINS - 1) / 2)
    return np.where(sure.varies & (sure.sizes >= FEWEST_TO_BIN), trend, np.nan)
