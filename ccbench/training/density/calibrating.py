"""The two factors that make the stated error and `radius90` true on held-out images."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from ccbench.color.arrays import Array
from ccbench.estimators.chroma_density.network import DensityNetwork
from ccbench.training.losses import angle
from ccbench.uncertainty.calibration import conformal_factor

_PRIOR_IMAGES = 20
"""What the factors so far count for. A conformal radius from fewer images would be erratic."""


@torch.no_grad()
def factors(network: DensityNetwork, batches: Iterable[tuple[Tensor, ...]], before: Array) -> Array:
    """From batches of planes, `known`, lights, and the whites that give the camera's RGB."""
    expected, errors = [], []
    for planes, known, lights, whites in batches:
        posterior = network(planes, known).times(whites)
        estimates = posterior.median()
        expected += posterior.expected_error(estimates).tolist()
        errors += angle(estimates, lights * whites).tolist()
    count = len(errors)
    scale = (count * sum(errors) / sum(expected) + _PRIOR_IMAGES * before[0]) / (
        count + _PRIOR_IMAGES
    )
    conformal = conformal_factor(scale * np.array(expected), np.array(errors))
    return np.array([scale, conformal if conformal and count >= _PRIOR_IMAGES else before[1]])
