"""Matrices between XYZ, linear sRGB and a camera's own RGB."""

import numpy as np

from ccbench.color.arrays import Array

D65 = np.array([0.95047, 1.0, 1.08883])
SRGB_TO_XYZ = np.array(
    [
        [0.4124564, 0.3575761, 0.1804375],
        [0.2126729, 0.7151522, 0.0721750],
        [0.0193339, 0.1191920, 0.9503041],
    ]
)
XYZ_TO_SRGB = np.linalg.inv(SRGB_TO_XYZ)


def daylight_white(matrix: Array) -> Array:
    """What a camera with this XYZ-to-camera matrix records of white under daylight."""
    return np.asarray(matrix @ D65)


def camera_to_srgb(matrix: Array) -> Array:
    """The matrix from white-balanced camera RGB to linear sRGB. It keeps grey grey."""
    return np.linalg.inv(matrix @ SRGB_TO_XYZ / daylight_white(matrix)[:, None])
