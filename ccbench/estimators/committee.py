"""The least-mean-squares committee of the six gray-edge estimators.

Cardei and Funt, "Committee-based color constancy" (1999).
"""

from typing import Self

import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.estimators import gray_edge
from ccbench.estimators.featured import Linear
from ccbench.imaging.image import Image

MEMBERS = (
    gray_edge.GRAY_WORLD,
    gray_edge.WHITE_POINT,
    gray_edge.SHADES_OF_GRAY,
    gray_edge.GENERAL_GRAY_WORLD,
    gray_edge.GRAY_EDGE_1,
    gray_edge.GRAY_EDGE_2,
)


class Committee(Linear):
    """An 18 x 3 matrix from the members' unit-length estimates to the light."""

    feature_count = 3 * len(MEMBERS)

    @staticmethod
    def describe(image: Image) -> Array:
        return np.concatenate([member.light(image) for member in MEMBERS])

    @classmethod
    def fit_features(cls, features: Array, lights: Array) -> Self:
        return cls(np.linalg.pinv(features, rcond=1e-6) @ unit(lights))
