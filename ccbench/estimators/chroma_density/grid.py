"""Log-chroma, and soft histograms over a window of it.

The two axes are orthonormal in log RGB: warmth (red against blue), along which lights mostly
vary, and tint (green against magenta). Near grey, 0.03 on either is one degree.
"""

import torch
from torch import Tensor
from torch.nn import functional

AXES = torch.tensor([[1.0, 0.0, -1.0], [-1.0, 2.0, -1.0]]) / torch.tensor([[2.0], [6.0]]).sqrt()
COLUMNS, ROWS = 40, 24
BIN = 1 / 16


def chroma(planes: Tensor) -> Tensor:
    """Positive RGB on axis 1 to warmth and tint on axis 1."""
    red, green, blue = planes.log().unbind(1)
    return torch.stack([(red - blue) / 2**0.5, (2 * green - red - blue) / 6**0.5], 1)


def colors(points: Tensor) -> Tensor:
    """Warmth and tint on the last axis to RGB whose product is 1."""
    return (points @ AXES.to(points.device)).exp()


def cell_offsets(fineness: int = 1) -> Tensor:
    """2 x rows x columns: each cell's chroma from the window's centre, with bins subdivided."""
    warmth, tint = (
        (torch.arange(count * fineness) + 0.5) / fineness - count / 2 for count in (COLUMNS, ROWS)
    )
    return torch.stack(torch.meshgrid(warmth, tint, indexing="xy")) * BIN


def histograms(offsets: Tensor, weights: Tensor) -> Tensor:
    """N x K x rows x columns, from N x 2 x H x W offsets and N x K x H x W weights.

    Each weight is shared among its four nearest bins, so that a histogram is finer than its
    bins and passes gradients. Colours outside the window pile up on its rim. The square root
    lets a small surface count beside a large one.
    """
    across, down = (offsets.float().flatten(2) / BIN).split(1, 1)
    across = (across + (COLUMNS - 1) / 2).clamp(0, COLUMNS - 1.001)
    down = (down + (ROWS - 1) / 2).clamp(0, ROWS - 1.001)
    column, row = across.detach().floor(), down.detach().floor()
    weights = weights.float().flatten(2)
    cells = (row * COLUMNS + column).long().expand_as(weights)
    empty = weights.new_zeros(weights.shape[0], weights.shape[1], ROWS * COLUMNS)

    def binned(shares: Tensor, shift: int) -> Tensor:
        return functional.pad(empty.scatter_add(2, cells, shares), (shift, -shift))

    right, lower = across - column, weights * (down - row)
    upper = weights - lower
    upper_right, lower_right = upper * right, lower * right
    counts = (
        binned(upper - upper_right, 0)
        + binned(upper_right, 1)
        + binned(lower - lower_right, COLUMNS)
        + binned(lower_right, COLUMNS + 1)
    )
    percent = counts * (100 / (counts.sum(2, keepdim=True) + 1e-9))
    return (percent + 1e-3).sqrt().unflatten(2, (ROWS, COLUMNS))
