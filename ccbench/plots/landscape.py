"""Values over the whole chromaticity plane."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccbench.color.arc import from_arc
from ccbench.color.arrays import Array
from ccbench.plots.canvas import INK, MUTED, PAPER, series_color
from ccbench.plots.chromaticity import ARC_AXES
from ccbench.plots.panels import legend_beside, panels

_MARKERS = "osD^vP<X"
_SIZE = (3.9, 3.9)


def landscapes(points: Array, step: float, values: Mapping[str, Array], label: str) -> Figure:
    """In each titled panel, a value for each of the n x 2 points of a square lattice in ARC."""
    figure, all_axes = panels(list(values), ARC_AXES, min(len(values), 2), _SIZE)
    top = max(0.1, *(float(each.max()) for each in values.values()))
    for axes, each in zip(all_axes, values.values(), strict=True):
        cells, extent = _cells(points, step, each[:, None])
        shown = axes.imshow(
            cells[..., 0], "viridis", vmin=0, vmax=top, origin="lower", extent=extent, zorder=2
        )
        _mark_grey(axes, PAPER)
    bar = figure.colorbar(shown, ax=all_axes, shrink=0.7 if len(values) <= 2 else 0.4)
    bar.set_label(label, color=MUTED, fontsize=9.5)
    bar.ax.tick_params(colors=MUTED, labelsize=9, length=0)
    bar.ax.spines[:].set_visible(False)
    return figure


def chosen_points(points: Array, step: float, chosen: Mapping[str, Array]) -> Figure:
    """Named sets of n x 2 points, over a square lattice in ARC that shows its own colours."""
    figure, (axes,) = panels([""], ARC_AXES, 1, (6.0, _SIZE[1]))
    colors = from_arc(points)
    colors = np.column_stack(
        [colors / colors.max(axis=1, keepdims=True), np.full(len(points), 0.3)]
    )
    cells, extent = _cells(points, step, colors)
    axes.imshow(np.nan_to_num(cells), origin="lower", extent=extent, zorder=2)
    _mark_grey(axes, INK)
    for index, (name, each) in enumerate(chosen.items()):
        marker, color = _MARKERS[index % len(_MARKERS)], series_color(index)
        axes.plot(*each.T, marker, color=color, mec=INK, mew=0.5, label=name, zorder=3)
    axes.use_sticky_edges = False
    legend_beside(axes)
    return figure


def _cells(
    points: Array, step: float, values: Array
) -> tuple[Array, tuple[float, float, float, float]]:
    """An image with a row of `values` at each point and NaN elsewhere, and its edges."""
    low, high = points.min(axis=0), points.max(axis=0)
    column, row = np.rint((points - low) / step).astype(int).T
    cells = np.full((row.max() + 1, column.max() + 1, values.shape[1]), np.nan)
    cells[row, column] = values
    (left, bottom), (right, top) = low - step / 2, high + step / 2
    return cells, (left, right, bottom, top)


def _mark_grey(axes: Axes, color: str) -> None:
    axes.plot(0, 0, marker="+", color=color, markersize=8, zorder=3)
