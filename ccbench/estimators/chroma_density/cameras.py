"""What the model knows of an image's camera: the white by which the image is divided."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.spaces import daylight_white

USUAL_WHITE = np.array([0.43, 1.0, 0.69])
"""What a typical sensor records of daylight."""


class Acquaintance(IntEnum):
    """How well a camera is known. The uncertainty is calibrated for each of these apart."""

    NO_MATRIX = 0
    MATRIX = 1
    TRAINED_ON = 2


def stated_white(matrix: Array | None) -> Array:
    """A matrix's daylight white with green at 1, by which a camera is recognised; else zeros."""
    white = np.zeros(3) if matrix is None else daylight_white(matrix)
    return white / white[1] if white.min() > 0 else np.zeros(3)


@dataclass(frozen=True, eq=False)
class Cameras:
    """The cameras that a model trained on: the `stated` white of each, and the `fitted` one.

    A model that trained on images with no matrix takes any such image to be of that camera.
    """

    stated: Array = field(default_factory=lambda: np.empty((0, 3)))
    fitted: Array = field(default_factory=lambda: np.empty((0, 3)))

    def white(self, matrix: Array | None) -> tuple[Array, Acquaintance]:
        stated = stated_white(matrix)
        (same,) = np.nonzero(np.abs(self.stated - stated).max(axis=1) < 5e-4)
        if len(same):
            return self.fitted[same[0]], Acquaintance.TRAINED_ON
        if stated.any():
            return stated, Acquaintance.MATRIX
        return USUAL_WHITE, Acquaintance.NO_MATRIX
