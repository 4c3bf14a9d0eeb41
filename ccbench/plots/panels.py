"""Figures of several panels, as papers print them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccbench.color.arrays import Array
from ccbench.plots.canvas import INK, MUTED, legend, markers, series_color, style
from ccbench.plots.errors import ERROR, Curve, draw_decile_boxes
from ccbench.plots.tradeoff import pareto_front


def panels(
    titles: Sequence[str],
    labels: tuple[str, str],
    across: int,
    size: tuple[float, float] = (3.6, 3.0),
    same_y: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A titled pair of axes, `size` inches large, for each title, in rows of `across`."""
    across = min(across, len(titles))
    down = -(-len(titles) // across)
    figure = Figure((size[0] * across, size[1] * down), layout="constrained")
    all_axes: list[Axes] = []
    for index, title in enumerate(titles):
        shared = all_axes[0] if same_y and all_axes else None
        axes = figure.add_subplot(down, across, index + 1, sharey=shared)
        lowest, leftmost = index + across >= len(titles), index % across == 0
        style(axes, labels[0] if lowest else "", labels[1] if leftmost else "")
        axes.set_title(title, color=INK, fontsize=9.5, parse_math=False)
        all_axes.append(axes)
    return figure, all_axes


def decile_panels(quantiles: Mapping[str, Array], across: int) -> Figure:
    """The decile boxes of several methods, on one scale."""
    figure, all_axes = panels(
        list(quantiles), ("Decile of uncertainty", ERROR), across, (2.6, 2.1), same_y=True
    )
    for axes, boxes in zip(all_axes, quantiles.values(), strict=True):
        draw_decile_boxes(axes, boxes)
    all_axes[0].set_ylim(0, 1.05 * max(boxes.max() for boxes in quantiles.values()))
    return figure


def line_panels(
    lines: Mapping[str, Mapping[str, Curve]], labels: tuple[str, str], same_y: bool = False
) -> Figure:
    """Named curves in each titled panel, with one legend for all."""
    figure, all_axes = panels(list(lines), labels, len(lines), same_y=same_y)
    for axes, curves in zip(all_axes, lines.values(), strict=True):
        _draw_lines(axes, curves, 1.6)
    legend_beside(all_axes[-1])
    return figure


def averaged_lines(x: Array, lines: Mapping[str, Array], labels: tuple[str, str]) -> Figure:
    """Named curves over the same x, under their average."""
    figure, (axes,) = panels([""], labels, 1, (6.4, 3.4))
    _draw_lines(axes, {name: (x, y) for name, y in lines.items()}, 1.0)
    axes.plot(x, np.mean(list(lines.values()), axis=0), color=INK, linewidth=2.4, label="average")
    legend_beside(axes)
    return figure


def front_panels(
    points: Mapping[str, Array], marks: Mapping[str, Mapping[str, float]], labels: tuple[str, str]
) -> Figure:
    """In each panel, n x 2 points of a cost and a merit, their front, and two named costs."""
    figure, all_axes = panels(list(points), labels, len(points), same_y=True)
    for axes, (title, tried) in zip(all_axes, points.items(), strict=True):
        tried = tried[np.isfinite(tried).all(axis=1)]
        front = tried[pareto_front(tried * (1, -1))]
        markers(axes, tried, series_color(0), 30, "tried")
        axes.plot(*front.T, "o-", color=series_color(1), label="Pareto front", zorder=5)
        for (name, cost), dashes in zip(marks[title].items(), ("-", "--"), strict=True):
            axes.axvline(cost, color=MUTED, linestyle=dashes, linewidth=1, label=name)
        axes.margins(0.1)
    legend_beside(all_axes[-1])
    return figure


def legend_beside(axes: Axes) -> None:
    """To the right of the axes, where it hides nothing."""
    legend(axes, "upper left")
    box = axes.get_legend()
    assert box is not None
    box.set_bbox_to_anchor((1, 1))


def _draw_lines(axes: Axes, curves: Mapping[str, Curve], width: float) -> None:
    for index, (name, curve) in enumerate(curves.items()):
        axes.plot(*curve, color=series_color(index), linewidth=width, label=name)
