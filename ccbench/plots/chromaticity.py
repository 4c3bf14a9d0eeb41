"""Lights on the angle-retaining chromaticity plane, where distance is close to angular error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ccbench.color.arc import to_arc
from ccbench.color.arrays import Array
from ccbench.plots.canvas import MUTED, SERIES, canvas, dots, legend, markers, series_color

ARC_AXES = ("← cyan · ARC x (°) · red →", "← blue · ARC y (°) · green →")

_SHARES = (0.9, 0.5)
_LEAST_SPAN = 12.0


@dataclass(frozen=True, eq=False)
class Mark:
    """A named light, with a circle of `radius` degrees where it has an uncertainty."""

    name: str
    light: Array
    radius: float | None = None


def estimates_against_truth(truth: Array, estimates: Array) -> Figure:
    """Each estimate, joined to its true light."""
    figure, axes = _plane()
    true, estimated = to_arc(truth).reshape(-1, 2), to_arc(estimates).reshape(-1, 2)
    joins = list(np.stack([true, estimated], axis=1))
    axes.add_collection(LineCollection(joins, colors=MUTED, lw=0.4, alpha=0.4, rasterized=True))
    dots(axes, true, SERIES[1], 8, 0.7, "truth")
    dots(axes, estimated, SERIES[0], 8, 0.7, "estimate")
    _frame(axes, np.concatenate([true, estimated]))
    legend(axes, "upper left")
    return figure


def marked_lights(marks: Sequence[Mark], known: Array | None = None) -> Figure:
    """Estimates with their uncertainty, over the `known` lights that methods were trained on."""
    figure, axes = _plane((4.8, 4.2))
    shown = [_draw_marks(axes, marks)]
    if known is not None:
        points = to_arc(known)
        dots(axes, points, MUTED, 5, 0.3, "training lights")
        shown.append(np.quantile(points, (0.02, 0.98), axis=0))
    _frame(axes, np.concatenate(shown))
    legend(axes, "upper left")
    return figure


def light_density(lights: Array, probability: Array, marks: Sequence[Mark]) -> Figure:
    """The smallest regions that hold 50% and 90% of an n x n probability over lights."""
    figure, axes = _plane()
    points = to_arc(lights)
    falling = np.sort(probability, axis=None)[::-1]
    floors = falling[np.searchsorted(np.cumsum(falling) / falling.sum(), _SHARES)]
    for floor, alpha in zip(floors, (0.25, 0.5), strict=True):
        levels = (0.999 * floor, 2 * falling[0])
        axes.contourf(
            *points.transpose(2, 0, 1), probability, levels, colors=SERIES[0], alpha=alpha
        )
    _frame(axes, np.concatenate([points[probability >= floors[0]], _draw_marks(axes, marks)]))
    legend(axes, "upper left")
    return figure


def _plane(size: tuple[float, float] = (4.8, 3.4)) -> tuple[Figure, Axes]:
    figure, axes = canvas(*ARC_AXES, size)
    axes.plot(0, 0, marker="+", color=MUTED, markersize=9)
    return figure, axes


def _draw_marks(axes: Axes, marks: Sequence[Mark]) -> Array:
    """Draw the marks, and return the corners of what they cover."""
    corners = []
    for index, mark in enumerate(marks):
        point, color = to_arc(mark.light), series_color(index)
        markers(axes, point[None], color, 60, mark.name)
        if mark.radius:
            axes.add_patch(Circle(tuple(point), mark.radius, fill=False, color=color, lw=1.1))
        corners += [point - (mark.radius or 0), point + (mark.radius or 0)]
    return np.array(corners)


def _frame(axes: Axes, points: Array) -> None:
    """Show all the points, with a degree as long on one axis as on the other."""
    low, high = points.min(axis=0), points.max(axis=0)
    shape = np.array([axes.bbox.width, axes.bbox.height])
    half = 0.6 * shape * np.max(np.maximum(high - low, _LEAST_SPAN) / shape)
    x, y = (low + high) / 2
    axes.set(xlim=(x - half[0], x + half[0]), ylim=(y - half[1], y + half[1]))
