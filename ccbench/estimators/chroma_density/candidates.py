"""The few distinct lights among which a density hesitates."""

import cv2
import numpy as np

from ccbench.color.angles import unit
from ccbench.estimators.base import Candidate, Density

_REACH = 4
"""The cells, each about a degree on a sensor, that count as one light on each side of a peak."""
_MOST = 3
_LEAST_PROBABILITY = 0.05


def candidates(density: Density) -> tuple[Candidate, ...]:
    """Likeliest first. Each takes the fullest patch of the density that the others have left."""
    left = density.probability.copy()
    found: list[Candidate] = []
    patch = (2 * _REACH + 1, 2 * _REACH + 1)
    for _ in range(_MOST):
        sums = cv2.GaussianBlur(left, patch, _REACH, borderType=cv2.BORDER_CONSTANT)
        peak = np.unravel_index(sums.argmax(), sums.shape)
        near = tuple(slice(max(0, at - _REACH), at + _REACH + 1) for at in peak)
        probability = float(left[near].sum())
        if found and probability < _LEAST_PROBABILITY:
            break
        light = np.tensordot(left[near], density.lights[near], 2)
        found.append(Candidate(unit(light), probability))
        left[near] = 0
    return tuple(sorted(found, key=lambda candidate: -candidate.probability))
