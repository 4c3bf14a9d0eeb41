"""Corrected moments: a linear map of nine moments of the colour edges.

Finlayson, "Corrected-moment illuminant estimation" (2013).
"""

from typing import Self

import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.estimators.derivatives import response
from ccbench.estimators.featured import Linear
from ccbench.estimators.gray_edge import FLAT, GRAY_WORLD
from ccbench.imaging.image import Image

_SIGMA = 1.0
_ROUNDS = 100
_PRODUCTS = ((0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2))


class CorrectedMoments(Linear):
    """A 9 x 3 matrix from the moments to the light."""

    feature_count = 9

    @staticmethod
    def describe(image: Image) -> Array:
        """The means of R, G, B, and the root means of RR, GG, BB, RG, RB, GB, at unit length."""
        edges = response(image, 1, _SIGMA).astype(np.float64)
        if edges.max(initial=0) < FLAT:
            edges = GRAY_WORLD.light(image)[None]
        products = (edges.T @ edges)[_PRODUCTS] / len(edges)
        moments = np.concatenate([np.ones(len(edges)) @ edges / len(edges), np.sqrt(products)])
        return np.asarray(moments / np.linalg.norm(moments))

    @classmethod
    def fit_features(cls, features: Array, lights: Array) -> Self:
        """Alternating least squares: the matrix, then the scale of each image's moments."""
        lights = unit(lights)
        scales = np.ones((len(lights), 1))
        for _ in range(_ROUNDS):
            matrix = np.linalg.lstsq(scales * features, lights, rcond=1e-6)[0]
            fitted = features @ matrix
            scales = ((fitted * lights).sum(axis=1) / (fitted**2).sum(axis=1))[:, None]
        return cls(matrix)
