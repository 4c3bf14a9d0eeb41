"""Angle-retaining chromaticity (Buzzelli, Bianco and Schettini, 2020), in degrees.

Grey is the origin, red lies along x, and a colour's distance from the origin is its angle to grey.
"""

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array


def to_arc(colors: ArrayLike) -> Array:
    """(..., 3) RGB to (..., 2) ARC."""
    r, g, b = np.moveaxis(np.asarray(colors, dtype=np.float64), -1, 0)
    along, across = 2 * r - g - b, np.sqrt(3) * (g - b)
    hue = np.arctan2(across, along)
    radius = np.degrees(np.arctan2(np.hypot(along, across) / np.sqrt(2), r + g + b))
    return np.stack([radius * np.cos(hue), radius * np.sin(hue)], axis=-1)


def from_arc(points: ArrayLike) -> Array:
    """(..., 2) ARC to (..., 3) RGB at unit length. Outside the gamut a channel is negative."""
    x, y = np.moveaxis(np.radians(np.asarray(points, dtype=np.float64)), -1, 0)
    hue, radius = np.arctan2(y, x)[..., None], np.hypot(x, y)[..., None]
    chroma = np.sqrt(2 / 3) * np.cos(hue - 2 * np.pi * np.arange(3) / 3)
    return np.asarray(np.cos(radius) / np.sqrt(3) + np.sin(radius) * chroma)
