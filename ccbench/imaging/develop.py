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

_MIDDLE = 0.08  # where a scene's median goes, before the curve
_MAX_EXPOSURE = 32.0
_CONTRAST, _SHOULDER = 1.25, 0.31  # a tenth of white comes out as a fifth


def exposure_for(linear: Array) -> float:
    """The gain that lifts a dark frame, as far as its highlights allow. White is at 1."""
    green = linear[..., 1][linear[..., 1] > 0]
    if green.size == 0:
        return 1.0
    middle, bright = np.quantile(green, [0.5, 0.98])
    return float(np.clip(min(_MIDDLE / middle, 1 / bright), 1, _MAX_EXPOSURE))


def tone_curve(linear: Array) -> Array:
    """Linear light from 0 to 1 as sRGB, with some contrast and a shoulder."""
    steeper = linear**_CONTRAST
    return linear_to_srgb((1 + _SHOULDER) * steeper / (steeper + _SHOULDER))


def develop(balanced: Array, matrix: Array | None, dtype: np.dtype) -> Array:
    """Exposed and balanced float32 camera RGB, which is overwritten, as sRGB of this dtype.

    Clipping comes before the matrix, where a highlight that clipped the sensor is still neutral.
    """
    np.minimum(balanced, 1, out=balanced)
    if matrix is not None:
        balanced = cv2.transform(balanced, camera_to_srgb(matrix))
    roots = cv2.sqrt(np.clip(balanced, 0, 1, out=balanced), balanced)
    index = cv2.addWeighted(roots, len(ROOTS) - 1, roots, 0, 0, dtype=cv2.CV_16U)
    return cv2.LUT(index, _tone_table(dtype))


@cache
def _tone_table(dtype: np.dtype) -> Array:
    return quantized(tone_curve(ROOTS**2), dtype)
