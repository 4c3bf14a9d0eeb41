"""What physics says of the light at each place, before anything is learnt.

Grey surfaces show the light's colour, in the open and in the shade, and so, less surely, do bright
surfaces and the differences across edges. Each of the four is a vote at every pixel, with a weight.
Colours are log-chroma from the image's mean colour, so a change of the overall light moves no cue.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from ccbench.estimators.chroma_density.grid import chroma
from ccbench.estimators.network import at_most_one, weighted_mean
from ccbench.estimators.pixel_wise.planes import blurred, halved
from ccbench.estimators.tensors import usable

SIZE = 64
CELLS = SIZE // 2
KINDS = 4
FEATURES = 16
REACHES = (2.0, 6.0)
"""In cells: the standard deviations of the Gaussian windows over which votes are pooled."""

_FLOOR = 0.01
"""Of the mean level. It keeps the noise in black from passing for colour."""
_FLAT = 0.02


class Cues(NamedTuple):
    """Of N images, at `CELLS` x `CELLS`.

    Attributes:
        centre: N x 2 x 1 x 1, the chroma of the mean colour.
        votes: N x `KINDS` x 2, the chroma that each kind of cue takes for the light.
        weights: N x `KINDS` x 1, zero where masked.
        features: N x `FEATURES`, all of this as a network is shown it.
    """

    centre: Tensor
    mask: Tensor
    votes: Tensor
    weights: Tensor
    features: Tensor


def cues_of(planes: Tensor) -> Cues:
    """From N x 3 x `SIZE` x `SIZE` linear planes, zero where masked."""
    planes, fine_mask = at_most_one(planes), usable(planes)
    mean = weighted_mean(planes, fine_mask)
    mean = mean + 1e-3 * mean.amax(1, keepdim=True) + 1e-12
    fine = planes / mean + _FLOOR
    mask = halved(fine_mask)
    pixels = halved(fine * fine_mask) / (mask + 1e-9) + 1e-6
    points, level = chroma(pixels), pixels.mean(1, keepdim=True)
    edges, shading, color_change = _changes(fine, fine_mask)

    # Across shading or print on a grey surface, all three channels change by the same factor.
    greyness = (shading + _FLAT) / (color_change + _FLAT)
    in_light, in_shade = greyness.square() * level.sqrt(), greyness.square() / (level + 0.2)
    weights = [in_light, level.square(), edges.mean(1, keepdim=True), in_shade]
    stacked = torch.stack(weights, 1) * mask[:, None]
    votes = torch.stack([points, points, chroma(edges + 0.02 * pixels), points], 1)
    _, grey, overall = pooled(votes[:, :1], stacked[:, :1])[:, :, 0].unbind(1)
    off_grey = points - grey
    features = [
        *(4 * each for each in (points, votes[:, 2] - points, grey, points - overall)),
        (off_grey.square().sum(1, keepdim=True) + 1e-3).log() / 2 + 2,
        (points.square().sum(1, keepdim=True) + 1e-3).log() / 2 + 2,
        level.log() / 2,
        level / level.amax((2, 3), keepdim=True),
        (shading + _FLAT).log() + 2,
        (color_change + _FLAT).log() + 3,
        greyness.log(),
        torch.ones_like(mask),
    ]
    return Cues(chroma(mean), mask, votes, stacked, torch.cat(features, 1) * mask)


def pooled(votes: Tensor, weights: Tensor) -> Tensor:
    """N x (`REACHES`, then the whole image) x kinds x 2 x H x W: the mean vote around each cell.

    A window with few votes in it leans on the whole image's.
    """
    weights = weights / (weights.mean((-2, -1), keepdim=True) + 1e-12)
    whole = weighted_mean(votes, weights)
    sums = torch.cat([votes * weights, weights], 2)
    means = []
    for reach in REACHES:
        near = blurred(sums, reach)
        means.append((near[:, :, :2] + 0.01 * whole) / (near[:, :, 2:] + 0.01))
    return torch.stack([*means, whole.expand_as(votes)], 1)


def _changes(pixels: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Within each cell: the differences in RGB, in log brightness, and in log-chroma."""
    corners = [(..., slice(y, None, 2), slice(x, None, 2)) for y in (0, 1) for x in (0, 1)]
    whole = (halved(mask) == 1).float()

    def diagonals(planes: Tensor) -> Tensor:
        a, b, c, d = (planes[corner] for corner in corners)
        return torch.stack([a - d, b - c]) * whole

    ratios = diagonals(pixels.log())
    shading = ratios.mean(2, keepdim=True)
    color_change = (ratios - shading).square().sum((0, 2)).sqrt()[:, None]
    return diagonals(pixels).abs().sum(0), shading.abs().sum(0), color_change
