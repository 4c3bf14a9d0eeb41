"""How well uncertainty foretells the recovery error. An undefined measure is NaN."""

from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.samples import Order, Samples, quantile_places

BINS = 10
FEWEST_TO_BIN = 20


@dataclass(frozen=True, eq=False)
class Pairing:
    """The images by rising uncertainty, and the `places` of their errors among all errors."""

    order: Order
    places: Array

    @classmethod
    def of(cls, uncertainty: Array, ids: Array, errors: Order) -> "Pairing":
        order = Order.of(uncertainty, ids)
        return cls(order, errors.positions()[order.rows])


def quality(pairing: Pairing, errors: Samples, counts: Array) -> dict[str, Array]:
    """Each measure, for each sample."""
    sure = Samples.of(pairing.order, counts)
    e, u = errors.order.values[pairing.places], pairing.order.values
    # Any finite uncertainty is allowed, so it is scaled before anything is summed or squared.
    scale = float(np.abs(u).max()) or 1.0
    gap_scale = max(scale, 1.0)
    u_varies = _varies(sure)
    both_vary = u_varies & _varies(errors)
    aurc = _aurc(sure, e)
    medians, widths = _bin_figures(sure, pairing.places, errors.order.values)
    binned = u_varies & (sure.sizes >= FEWEST_TO_BIN)
    ranks = _ranks(errors).take(pairing.places, axis=1)
    return {
        "aurc": aurc,
        "ause": np.maximum(aurc - _aurc(errors, errors.order.values), 0),
        "mae": sure.mean(np.abs(u - e) / gap_scale) * gap_scale,
        "pcc": np.where(both_vary, _pearson(sure, u / scale, e), np.nan),
        "srcc": np.where(both_vary, _correlation(sure.counts, _ranks(sure), ranks), np.nan),
        "usability_m": np.where(binned, _trend(medians), np.nan),
        "usability_w": np.where(binned, _trend(widths), np.nan),
    }


def _varies(samples: Samples) -> Array:
    lowest, highest = samples.nth((samples.sizes[:, None] - 1) * np.array([0, 1])).T
    return np.asarray(lowest < highest)


def _pearson(samples: Samples, x: Array, y: Array) -> Array:
    return _correlation(samples.counts, x - samples.mean(x)[:, None], y - samples.mean(y)[:, None])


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


def _aurc(samples: Samples, errors: Array) -> Array:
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


def _trend(figures: Array) -> Array:
    """Spearman's correlation of each row with its order."""
    ranks = np.sign(figures[:, :, None] - figures[:, None, :]).sum(axis=2)
    return _correlation(np.ones(BINS), ranks, np.arange(BINS) - (BINS - 1) / 2)
