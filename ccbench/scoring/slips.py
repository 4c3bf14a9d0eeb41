"""Lights that would score far better if they were read another way.

The answer depends on the labels, so it is for offline scoring, and never for a board.
"""

import numpy as np

from ccbench.color.angles import angle
from ccbench.color.arrays import Array

_POOR_DEGREES = 5
_FEWEST_IMAGES = 5


def likely_slip(lights: Array, estimates: Array) -> str | None:
    """A notice, if undoing a common slip more than halves a large error."""
    if lights.ndim != 2 or len(lights) < _FEWEST_IMAGES or estimates.min() <= 0:
        return None
    readings = {
        "they are in the order b, g, r, as OpenCV gives them. Swap r and b": estimates[:, ::-1],
        "they are the gains that undo the light. Give 1 / gain": estimates.min(axis=1)[:, None]
        / estimates,
    }
    errors = {slip: np.mean(angle(lights, other)) for slip, other in readings.items()}
    slip = min(errors, key=errors.__getitem__)
    if np.mean(angle(lights, estimates)) <= max(_POOR_DEGREES, 2 * errors[slip]):
        return None
    return f"The predictions look as if {slip}: that would more than halve their error."
