"""Methods as points on two measures, with the ones that nothing beats on both."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ccbench.color.arrays import Array
from ccbench.plots.canvas import INK, MUTED, SERIES, canvas, markers

_MOST_NAMES = 24
_NAME_POINTS = 8.5


def pareto_front(costs: Array) -> Array:
    """The rows of n x 2 costs that no other row beats on both, by rising first cost."""
    order = np.lexsort((costs[:, 1], costs[:, 0]))
    second = costs[order, 1]
    best_before = np.minimum.accumulate(np.concatenate([[np.inf], second[:-1]]))
    return np.asarray(order[second < best_before])


def tradeoff(
    points: Array,
    names: Sequence[str],
    labels: tuple[str, str],
    higher_is_better: tuple[bool, bool] = (False, False),
    size: tuple[float, float] = (4.8, 3.4),
) -> Figure:
    """n x 2 points with their Pareto front. Where names would overlap, earlier ones win."""
    figure, axes = canvas(*labels, size)
    front = pareto_front(points * np.where(higher_is_better, -1, 1))
    axes.plot(*points[front].T, color=SERIES[1], linewidth=1.2, drawstyle="steps-post", alpha=0.6)
    markers(axes, points, SERIES[0], 42)
    markers(axes, points[front], SERIES[1], 64)
    axes.margins(0.12)
    axes.autoscale_view()
    order = [*front, *(row for row in range(len(points)) if row not in front)]
    spots = axes.transData.transform(points) * 72 / figure.dpi
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in spots]
    for row in order[:_MOST_NAMES]:
        _name(axes, points[row], spots[row], names[row], INK if row in front else MUTED, taken)
    return figure


def _name(axes: Axes, point: Array, spot: Array, name: str, color: str, taken: list[Bbox]) -> None:
    """Write a name at the first free side of its point. `spot` and `taken` are in points."""
    width, height = 0.53 * _NAME_POINTS * len(name), _NAME_POINTS + 1
    frame = Bbox(axes.bbox.get_points() * 72 / axes.figure.dpi)
    for dy in (-height / 2, 4, -height - 4):
        for dx, side in ((7, "left"), (-7, "right")):
            left = spot[0] + dx - (width if side == "right" else 0)
            box = Bbox.from_bounds(left, spot[1] + dy, width, height)
            if frame.x0 <= box.x0 and box.x1 <= frame.x1 and not box.count_overlaps(taken):
                taken.append(box)
                text = axes.annotate(
                    name, tuple(point), (dx, dy), textcoords="offset points", ha=side, va="bottom"
                )
                text.set(color=color, fontsize=_NAME_POINTS, parse_math=False)
                return
