"""The cue that a pattern of light gives: wherever it begins, all surfaces change colour alike.

A network can see the outline of a beam, or that a lamp is to the left, more easily than their
colours. So it draws patterns, and least squares on the image's own steps gives each its colour.
"""

import torch
from torch import Tensor

from ccbench.estimators.network import weighted_mean

_TOLERANCES = (0.03, 0.004)
"""In each round, the squared misfit in log-chroma at which a step counts half."""
_RIDGE = 0.3


def colored_patterns(patterns: Tensor, trust: Tensor, points: Tensor, mask: Tensor) -> Tensor:
    """The N x 2 planes of chroma, with a mean of zero, that N x K patterns explain in `points`.

    `trust` (N x 2) has the log-odds that a cell's steps are the light's, across and down.
    """
    drawn, seen = _steps(patterns), _steps(points)
    across, down = (trust.sigmoid() * mask).split(1, 1)
    pairs = across[..., 2:] * across[..., :-2], down[..., 2:, :] * down[..., :-2, :]
    weights, misfit = torch.cat([each.flatten(2) for each in pairs], 2), seen
    ridge = _RIDGE * torch.eye(patterns.shape[1], device=patterns.device)
    for tolerance in _TOLERANCES:
        weighted = drawn * (weights / (1 + misfit.detach().square().sum(1, True) / tolerance))
        hues = torch.linalg.solve_ex(weighted @ drawn.mT + ridge, weighted @ seen.mT).result.mT
        misfit = seen - hues @ drawn
    light = (hues @ patterns.flatten(2)).view(points.shape)
    return light - weighted_mean(light, mask)


def _steps(planes: Tensor) -> Tensor:
    """N x C x steps, over two cells, since the one between may hold both sides of an edge."""
    across, down = planes[..., 2:] - planes[..., :-2], planes[..., 2:, :] - planes[..., :-2, :]
    return torch.cat([across.flatten(2), down.flatten(2)], 2)
