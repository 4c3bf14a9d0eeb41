"""The curves behind the uncertainty measures. `fewest` keeps each step or bin that many images."""

from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.errors import Errors
from ccbench.scoring.samples import Order
from ccbench.scoring.uncertainty import BINS, FEWEST_TO_BIN

_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class RiskCoverage:
    """At each share of the images kept: the mean error of the surest, and of the truly best."""

    coverage: Array
    risk: Array
    oracle: Array


@dataclass(frozen=True)
class Decile:
    """A tenth of the images by uncertainty: its mean uncertainty, and the box of its errors."""

    count: int
    uncertainty: float
    mean: float
    q5: float
    q25: float
    median: float
    q75: float
    q95: float


def risk_coverage(errors: Errors, fewest: int = 1) -> RiskCoverage | None:
    """None without uncertainty, or with too few images for one step."""
    count = len(errors)
    steps = min(_MOST_STEPS, count // fewest)
    if errors.uncertainty is None or not steps:
        return None
    order = Order.of(errors.uncertainty)
    kept = np.arange(1, steps + 1) * count // steps
    # Equal uncertainties share their mean error, so the total rises in a line across their run.
    totals = np.cumsum(errors.recovery[order.rows])[order.ends]
    risk = np.interp(kept, np.append(0, order.ends + 1), np.append(0, totals)) / kept
    return RiskCoverage(kept / count, risk, np.cumsum(np.sort(errors.recovery))[kept - 1] / kept)


def deciles(errors: Errors, fewest: int = 1) -> list[Decile]:
    """Surest first. Empty where usability is undefined, or a bin would be too small."""
    if errors.uncertainty is None or len(errors) < max(FEWEST_TO_BIN, BINS * fewest):
        return []
    order = Order.of(errors.uncertainty, errors.ids)
    if len(order.ends) == 1:
        return []
    return [
        Decile(
            len(rows),
            float((errors.uncertainty[rows] / len(rows)).sum()),
            float(errors.recovery[rows].mean()),
            *np.quantile(errors.recovery[rows], (0.05, 0.25, 0.5, 0.75, 0.95)).tolist(),
        )
        for rows in np.array_split(order.rows, BINS)
    ]
