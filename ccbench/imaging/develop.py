"""Develops a sensor's balanced values for display: exposure, the camera's matrix and a curve."""

from functools import cache

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.spaces import camera_to_srgb
from ccbench.color.transfer import linear_to_srgb
from ccbench.imaging.encoding import levels, quantized

# Table indices are square roots of linear light, which gives the shadows their share of them.
ROOTS = levels(np.dtype(np.uint16))

_DARK, _BRIGHT = 0.08, 0.15  # a frame whose median lies between them is well exposed
_EXPOSURES = (0.25, 32.0)
_CONTRAST, _SHOULDER = 1.25, 0.31  # a tenth of white comes out as a fifth


def exposure_for(linear: Array, clips: bool) -> float:
    """The gain for values with white at 1.

    It lifts a dark frame as far as its highlights allow. It dims a bright one most of the way,
    unless that would turn clipped areas grey.
    """
    green = linear[..., 1][linear[..., 1] > 0]
    if green.size == 0:
        return 1.0
    middle, bright, brightest = np.quantile(green, [0.5, 0.98, 0.998])
    if middle > _BRIGHT and not (clips and brightest > 0.98):
        return float(max((_BRIGHT / middle) ** 0.75, _EXPOSURES[0]))
    return float(np.clip(min(_DARK / middle, 1 / bright), 1, _EXPOSURES[1]))


def tone_curve(linear: Array) -> Array:
    """Linear light from 0 to 1 as sRGB, with some contrast and a shoulder."""
    steeper = linear**_CONTRAST
    return linear_to_srgb((1 + _SHOULDER) * steeper / (steeper + _SHOULDER))


def develop(balanced: Array, matrix: Array | None, dtype: np.dtype, exposure: float = 1.0) -> Array:
    """Balanced float32 camera RGB, which is overwritten, as sRGB of this dtype.

    It is clipped at 1 before the matrix, where a highlight that clipped the sensor is neutral.
    """
    to_srgb = np.eye(3) if matrix is None else camera_to_srgb(matrix)
    linear = cv2.transform(np.minimum(balanced, 1, out=balanced), exposure * to_srgb)
    roots = cv2.sqrt(np.clip(linear, 0, 1, out=linear), linear)
    index = cv2.addWeighted(roots, len(ROOTS) - 1, roots, 0, 0, dtype=cv2.CV_16U)
    return cv2.LUT(index, _tone_table(dtype))


@cache
def _tone_table(dtype: np.dtype) -> Array:
    return quantized(tone_curve(ROOTS**2), dtype)
