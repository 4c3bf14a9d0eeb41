"""A light map that learns nothing: the greyest tenth of the pixels, blurred.

It follows the Grayness Index (Qian et al., 2019). It is a little worse than the network, but errs
in other ways, and has no made scenes to be misled by.
"""

import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.chroma_density.grid import chroma
from ccbench.estimators.network import weighted_mean
from ccbench.estimators.pixel_wise.planes import blurred, halved
from ccbench.estimators.tensors import usable

_SHARE = 0.1
_REACH = 7.0
"""In cells: the standard deviation of the blur."""
_LAST = 1e3


def greyest_light(planes: Tensor) -> Tensor:
    """The light's chroma at half the size of N x 3 linear planes, which are zero where masked."""
    mask = usable(planes)
    pixels = planes / weighted_mean(planes.mean(1, keepdim=True), mask).clamp(min=1e-30) + 1e-3
    logs = pixels.log()
    level = logs.mean(1, keepdim=True)
    index = _contrast(logs - level) / (_contrast(level) + 0.02) ** 0.75
    clipped = pixels.amax(1, keepdim=True) > 0.97 * pixels.amax((1, 2, 3), keepdim=True)
    index = index + _LAST * clipped + _LAST * (blurred(mask, 1.0) < 0.99) + _LAST * (1 - mask)
    limit = index.flatten(1).quantile(_SHARE, 1).view(-1, 1, 1, 1)
    greys = halved(pixels * (index <= limit))
    return chroma(blurred(greys, _REACH) + 0.02 * greys.mean((2, 3), keepdim=True))


def _contrast(planes: Tensor) -> Tensor:
    """The size of the differences along the diagonals, around each pixel."""
    falling = planes[..., 1:, 1:] - planes[..., :-1, :-1]
    rising = planes[..., 1:, :-1] - planes[..., :-1, 1:]
    sizes = torch.cat([falling, rising], 1).square().sum(1, keepdim=True).sqrt()
    return blurred(functional.pad(sizes, (0, 1, 0, 1), "replicate"), 1.0)
