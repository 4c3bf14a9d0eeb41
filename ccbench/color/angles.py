"""Angles between colours, in degrees and float64. RGB is the last axis; scale is irrelevant."""

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array

_ZERO_CHANNEL = 1e-12


def _by_largest(colors: ArrayLike) -> tuple[Array, Array, Array]:
    """The channels over the largest of them, so that no product overflows or underflows."""
    r, g, b = np.moveaxis(np.asarray(colors, dtype=np.float64), -1, 0)
    largest = np.maximum(np.maximum(np.abs(r), np.abs(g)), np.abs(b))
    largest = np.where(largest > 0, largest, 1.0)
    return r / largest, g / largest, b / largest


def unit(colors: ArrayLike) -> Array:
    """Colours at unit length. Black stays black."""
    r, g, b = _by_largest(colors)
    length = np.maximum(np.sqrt(r * r + g * g + b * b), 1.0)
    return np.stack([r / length, g / length, b / length], axis=-1)


def angle(first: ArrayLike, second: ArrayLike) -> Array:
    """The recovery error. The atan2 form keeps the small angles that arccos loses."""
    r, g, b = _by_largest(first)
    x, y, z = _by_largest(second)
    cross = np.sqrt((g * z - b * y) ** 2 + (b * x - r * z) ** 2 + (r * y - g * x) ** 2)
    return np.asarray(np.degrees(np.arctan2(cross, r * x + g * y + b * z)))


def reproduction_angle(truth: ArrayLike, estimate: ArrayLike) -> Array:
    """How far from grey a white surface is once the estimate is divided out."""
    divisors = np.stack(_by_largest(estimate), axis=-1)
    divisors[np.abs(divisors) < np.finfo(np.float64).tiny] = _ZERO_CHANNEL
    return angle(np.stack(_by_largest(truth), axis=-1) / divisors, (1.0, 1.0, 1.0))
