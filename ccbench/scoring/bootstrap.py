"""Bootstrap replicates on fixed resamples of whole groups.

The resamples depend only on which rows share a group. Replicates of entries on the same rows are
therefore paired, even if they were computed years apart.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.errors import Errors
from ccbench.scoring.figures import sample_figures
from ccbench.scoring.heap import keep_heap
from ccbench.tables.groups import numbered

_SEED = 20_240_229
_MOST, _FEWEST, _WORK = 1000, 200, 20_000_000
_BLOCK = 50_000
_STORED = np.dtype("<f4")
TAILS = (0.025, 0.975)


def resample_count(images: int) -> int:
    """1,000 resamples, falling to 200 between 20,000 and 100,000 images."""
    return min(_MOST, max(_FEWEST, _WORK // images))


def resamples(groups: Array) -> Iterator[Array]:
    """Blocks of rows of counts, small enough to stay in the processor's cache."""
    groups = numbered(groups.tolist())
    count, total = int(groups.max()) + 1, resample_count(len(groups))
    # NumPy keeps a bit generator's raw stream the same in every release, unlike its distributions.
    bits = np.random.PCG64(_SEED)
    step = max(1, _BLOCK // len(groups))
    for start in range(0, total, step):
        rows = min(step, total - start)
        drawn = ((bits.random_raw((rows, count)) >> 32) * count >> 32).view(np.int64)
        drawn += np.arange(rows)[:, None] * count
        counts = np.bincount(drawn.ravel(), minlength=rows * count).reshape(rows, count)
        yield counts if count == len(groups) else counts.take(groups, axis=1)


def replicates(errors: Errors, groups: Array) -> dict[str, Array]:
    """Each measure by key on each resample, as float32; NaN where it is undefined."""
    keep_heap()
    largest = np.finfo(_STORED).max / 4
    values = sample_figures(errors, resamples(groups))
    return {key: np.minimum(value, largest).astype(_STORED) for key, value in values.items()}


def pack_replicates(values: Array) -> bytes:
    """One measure's replicates, to be stored."""
    return values.astype(_STORED).tobytes()


def unpack_replicates(packed: bytes) -> Array:
    return np.frombuffer(packed, dtype=_STORED)


def interval(values: Array) -> tuple[float, float] | None:
    """The 95% percentile interval, or None if the measure is undefined on most resamples."""
    defined = np.sort(values[~np.isnan(values)])
    if 2 * len(defined) <= len(values):
        return None
    last = len(defined) - 1
    low, high = np.interp(np.multiply(TAILS, last), np.arange(last + 1), defined)
    return float(low), float(high)


def around(figure: float | None, bounds: Sequence[float] | None) -> tuple[float, float] | None:
    """An interval as it is shown: widened, where need be, to hold its own figure.

    Resampling only ever spoils a nearly perfect order, so usability can lie above its percentiles.
    """
    if figure is None or bounds is None:
        return None
    return min(bounds[0], figure), max(bounds[1], figure)
