"""Figures of several panels, as papers print them."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccbench.color.arrays import Array
from ccbench.plots.canvas import INK, MUTED, PAPER, legend, series_color, style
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
    """Named curves in each titled panel. The last panel holds the legend for all."""
    figure, all_axes = panels(list(lines), labels, len(lines), same_y=same_y)
    for axes, curves in zip(all_axes, lines.values(), strict=True):
        for index, (name, curve) in enumerate(curves.items()):
            axes.plot(*curve, color=series_color(index), linewidth=1.6, label=name)
    legend(all_axes[-1])
    all_axes[-1].get_legend().set(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def front_panels(
    points: Mapping[str, Array], limits: Mapping[str, float], labels: tuple[str, str]
) -> Figure:
    """In each panel, n x 2 points of a cost and a merit, their front, and a limit to the cost."""
    figure, all_axes = panels(list(points), labels, len(points), same_y=True)
    for axes, (title, tried) in zip(all_axes, points.items(), strict=True):
        front = tried[pareto_front(tried * (1, -1))]
        axes.scatter(*tried.T, 30, series_color(0), edgecolors=PAPER, label="tried", zorder=3)
        axes.plot(*front.T, "o-", color=series_color(1), label="Pareto front", zorder=4)
        axes.axvline(limits[title], color=MUTED, linestyle="--", linewidth=1, label="limit")
        axes.margins(0.1)
    legend(all_axes[-1], "lower right")
    return figure
