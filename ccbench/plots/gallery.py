"""Rows of small pictures."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from ccbench.color.arrays import Array
from ccbench.plots.canvas import INK, MUTED

_WIDTH = 1.7


def gallery(rows: Mapping[str, Sequence[tuple[Array, str]]]) -> Figure:
    """Each named row holds 8-bit RGB pictures with a caption each. Text is shown as typed."""
    across = max(map(len, rows.values()))
    shape = max(each.shape[0] / each.shape[1] for row in rows.values() for each, _ in row)
    size = (1.6 + _WIDTH * across, (0.35 + _WIDTH * min(shape, 1.0)) * len(rows))
    figure = Figure(size, layout="constrained")
    for down, (name, row) in enumerate(rows.items()):
        for place, (picture, caption) in enumerate(row):
            axes = figure.add_subplot(len(rows), across, down * across + place + 1)
            axes.imshow(picture)
            axes.set(xticks=[], yticks=[], frame_on=False)
            axes.set_xlabel(caption, color=MUTED, fontsize=8, parse_math=False)
            if not place:
                text = axes.set_ylabel(name, rotation=0, ha="right", va="center")
                text.set(color=INK, fontsize=9, parse_math=False)
    return figure
