"""How large a method's errors are, and whether its uncertainty foresees them."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ccbench.color.arrays import Array
from ccbench.plots.canvas import INK, MUTED, SERIES, canvas, dots, legend, series_color

Curve = tuple[Array, Array]
ERROR = "Recovery error (°)"


def error_histogram(errors: Array, label: str = ERROR) -> Figure:
    """The errors of single images, with their median and mean."""
    figure, axes = canvas(label, "Images")
    counts, edges = np.histogram(errors, bins=40, range=(0, max(float(errors.max()), 1e-3)))
    axes.stairs(counts, edges, fill=True, color=SERIES[0], alpha=0.8)
    for name, value, dashes in (("median", np.median(errors), "-"), ("mean", errors.mean(), "--")):
        axes.axvline(value, color=INK, linewidth=1.1, linestyle=dashes, label=f"{name} {value:.2f}")
    axes.set_xlim(left=0)
    legend(axes, "upper right")
    return figure


def error_summary(figures: Mapping[str, float], label: str = ERROR) -> Figure:
    """Summaries of the errors as rising bars, for when single errors may not be shown."""
    figure, axes = canvas("", label)
    names = sorted(figures, key=figures.__getitem__)
    places = range(len(names))
    bars = axes.bar(places, [figures[name] for name in names], 0.6, color=SERIES[0], alpha=0.8)
    axes.bar_label(bars, fmt="%.2f", color=INK, fontsize=9, padding=2)
    axes.set_xticks(places, [name.replace(" ", "\n") for name in names])
    axes.grid(axis="x", visible=False)
    axes.margins(y=0.12)
    return figure


def decile_boxes(quantiles: Array) -> Figure:
    """A box per bin of uncertainty, from its row of Q5, Q25, median, Q75 and Q95 of the error."""
    figure, axes = canvas("Decile of uncertainty, from most to least sure", ERROR)
    draw_decile_boxes(axes, quantiles)
    return figure


def draw_decile_boxes(axes: Axes, quantiles: Array) -> None:
    low, first, median, third, high = np.asarray(quantiles).T
    places = np.arange(1, len(median) + 1)
    axes.vlines(np.tile(places, 2), [*low, *third], [*first, *high], color=MUTED, linewidth=1)
    axes.bar(places, third - first, bottom=first, width=0.6, color=SERIES[0], alpha=0.7)
    axes.hlines(median, places - 0.3, places + 0.3, color=INK, linewidth=1.6)
    axes.set_xticks(places)
    axes.grid(axis="x", visible=False)
    axes.set_ylim(bottom=0)


def risk_coverage(curves: Mapping[str, Curve], ideal: Curve | None = None) -> Figure:
    """Mean error against the share of images kept, the surest first."""
    figure, axes = canvas("Share of images kept, surest first", "Mean error of those kept (°)")
    for index, (name, (coverage, risk)) in enumerate(curves.items()):
        marker = "o" if len(risk) <= 20 else ""
        color = series_color(index)
        axes.plot(coverage, risk, color=color, linewidth=2, marker=marker, markersize=4, label=name)
    if ideal is not None:
        axes.plot(*ideal, color=MUTED, linewidth=1.2, linestyle="--", label="perfect ordering")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlim(0, 1.02)
    axes.set_ylim(bottom=0)
    legend(axes, "lower right")
    return figure


def paired_errors(ours: Array, theirs: Array) -> Figure:
    """Two entries' errors on the same images. Above the diagonal, the first is better."""
    figure, axes = canvas("Error of this entry", "Error of the other entry")
    top = 1.04 * max(float(ours.max()), float(theirs.max()), 1e-3)
    axes.plot((0, top), (0, top), color=MUTED, linewidth=1, linestyle="--")
    pairs = np.column_stack([ours, theirs])
    sides = (("this entry is better", ours < theirs), ("it is not", ours >= theirs))
    for color, (name, chosen) in zip(SERIES, sides, strict=False):
        dots(axes, pairs[chosen], color, 10, 0.6, f"{name} ({chosen.sum():,})")
    axes.set(xlim=(0, top), ylim=(0, top))
    legend(axes, "lower right")
    return figure
