"""The look that all figures share, and writing them out. Nothing here needs a display."""

import io
import threading
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccbench.color.arrays import Array

INK = "#1c2430"
MUTED = "#667085"
GRID = "#e3e7ed"
PAPER = "#fffffe"
SERIES = ("#3b82f6", "#ea7a1a", "#10a37f", "#d6489b", "#8b6cf0", "#c9a100", "#14a5c2", "#e5484d")

# Matplotlib's settings and its font cache belong to the process, and the web app has threads.
_DRAWING = threading.Lock()


def canvas(
    x_label: str, y_label: str, size: tuple[float, float] = (4.8, 3.4)
) -> tuple[Figure, Axes]:
    """A figure, `size` inches large, with one pair of axes."""
    width, height = size
    figure = Figure(size)
    axes = figure.add_axes((0.6 / width, 0.5 / height, 1 - 0.75 / width, 1 - 0.6 / height))
    style(axes, x_label, y_label)
    return figure, axes


def style(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set_facecolor("none")
    axes.set_xlabel(x_label, color=MUTED, fontsize=9.5)
    axes.set_ylabel(y_label, color=MUTED, fontsize=9.5)
    axes.tick_params(colors=MUTED, labelsize=9, length=0, pad=4)
    axes.locator_params(nbins=6)
    axes.grid(color=GRID, linewidth=0.8)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)


def series_color(index: int) -> str:
    return SERIES[index % len(SERIES)]


def dots(axes: Axes, points: Array, color: str, size: float, alpha: float, label: str) -> None:
    """A cloud of n x 2 points. It is drawn as a picture, so a file stays small for any n."""
    x, y = points.T
    axes.scatter(
        x, y, s=size, color=color, alpha=alpha, lw=0, label=label, rasterized=True, zorder=3
    )


def markers(axes: Axes, points: Array, color: str, size: float, label: str = "") -> None:
    """A few n x 2 points that stand out, over all else."""
    x, y = points.T
    axes.scatter(x, y, s=size, color=color, edgecolors=PAPER, lw=0.8, label=label, zorder=4)


def legend(axes: Axes, place: str = "best") -> None:
    """Name the labelled marks. A name is shown as typed, never read as mathematics."""
    box = axes.legend(loc=place, fontsize=9, labelcolor=INK, facecolor=PAPER, edgecolor="none")  # type: ignore[call-overload]
    for text in box.get_texts():
        text.set_parse_math(False)


def save(figure: Figure, path: Path) -> None:
    """Write a figure as PNG, SVG or PDF, by the path's suffix."""
    with _DRAWING:
        figure.savefig(path, dpi=200, bbox_inches="tight", facecolor="white")


def to_svg(figure: Figure) -> str:
    """The figure on a clear ground, with its text kept as text."""
    out = io.StringIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with _DRAWING, matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ccbench"}):
        figure.savefig(out, format="svg", dpi=160, transparent=True, metadata=unsigned)
    return out.getvalue()
