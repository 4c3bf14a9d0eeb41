"""Every measure of an entry: on its images, on slices of them, and on resamples."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.errors import Errors
from ccbench.scoring.measures import MEASURES, Figures
from ccbench.scoring.samples import Order, Samples
from ccbench.scoring.uncertainty import Paired
from ccbench.tables.truth import Truth

MAX_SLICES_PER_COLUMN = 50


def sample_figures(errors: Errors, blocks: Iterable[Array]) -> dict[str, Array]:
    """Each measure by key, for each row of counts in each block; NaN where it is undefined."""
    orders = {kind: Order.of(values) for kind, values in errors.kinds.items()}
    if errors.uncertainty is not None:
        sure = Order.of(errors.uncertainty, errors.ids)
        places = orders["recovery"].positions()[sure.rows]
    parts: dict[str, list[Array]] = {}
    for counts in blocks:
        groups: dict[str, Any] = {kind: Samples.of(order, counts) for kind, order in orders.items()}
        if errors.uncertainty is not None:
            groups["uncertainty"] = Paired(Samples.of(sure, counts), groups["recovery"], places)
        for key, measure in MEASURES.items():
            if measure.group in groups:
                parts.setdefault(key, []).append(measure.of(groups[measure.group]))
    return {key: np.concatenate(values) for key, values in parts.items()}


def figures(errors: Errors) -> dict[str, float | None]:
    """Each measure by key; None where it is undefined. Without uncertainty, its keys are absent."""
    values = sample_figures(errors, [np.ones((1, len(errors)), dtype=np.uint8)])
    return {key: None if np.isnan(value[0]) else float(value[0]) for key, value in values.items()}


def slices_of(truth: Truth, fewest: int = 1) -> dict[str, dict[str, Array]]:
    """From column to value to row indices, for slices of at least `fewest` images.

    A column with one value, or with so many that it names images and not kinds, has none.
    """
    slices = {}
    for column, cells in truth.columns.items():
        sizes = Counter(cells.tolist())
        values = sorted(value for value, size in sizes.items() if value and size >= fewest)
        if column not in ("split", "group") and values and 1 < len(sizes) <= MAX_SLICES_PER_COLUMN:
            slices[column] = {value: np.flatnonzero(cells == value) for value in values}
    return slices


def geometric_means(cameras: Mapping[str, Figures]) -> dict[str, float | None]:
    """Each summary of errors, as its geometric mean over the cameras' own figures."""
    means: dict[str, float | None] = {}
    for key in next(iter(cameras.values())):
        if MEASURES[key].group != "uncertainty":
            values = np.array([camera[key] for camera in cameras.values()], dtype=float)
            means[key] = float(np.exp(np.log(values).mean())) if values.all() else 0.0
    return means
