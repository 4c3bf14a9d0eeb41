"""How the stored values of a photo stand for light."""

from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.spaces import SRGB_TO_XYZ
from ccbench.color.transfer import srgb_to_linear
from ccbench.imaging.image import Domain

CURVE_STEPS = np.linspace(0, 1, 4097)
LUMINANCE = SRGB_TO_XYZ[1]


@dataclass(frozen=True, eq=False)
class Encoding:
    """What is needed to get from stored values to linear light, and back.

    Attributes:
        domain: "photo" for a finished picture, whose lights are in linear sRGB; "raw" for a
            sensor's values, whose lights are in the sensor's RGB.
        curve: the linear value at each of `CURVE_STEPS`, rising from 0 to 1. None if the values
            are linear already.
        to_srgb: from a finished picture's own primaries to those of sRGB. It keeps grey grey.
        white: for linear values, the stored value of each channel that counts as 1.
        clips: whether linear values are cut off at `white`.
        matrix: XYZ to the sensor's RGB, where it is known.
        as_shot: the light that the camera balanced for, where it says so.
        uncorrected: the light that leaves the picture as the camera made it.
        exposure: the gain that brings a sensor's values to a good brightness on display.
    """

    domain: Domain
    curve: Array | None = None
    to_srgb: Array = field(default_factory=lambda: np.eye(3))
    white: Array = field(default_factory=lambda: np.ones(3))
    clips: bool = False
    matrix: Array | None = None
    as_shot: Array | None = None
    uncorrected: Array = field(default_factory=lambda: np.ones(3))
    exposure: float = 1.0

    @property
    def is_calibrated(self) -> bool:
        """Whether its lights have a known colour, and so a temperature."""
        return self.domain == "photo" or self.matrix is not None

    def decode(self, encoded: Array) -> Array:
        """Values from 0 to 1 through the curve, to linear light."""
        return encoded if self.curve is None else np.interp(encoded, CURVE_STEPS, self.curve)

    def encode(self, linear: Array) -> Array:
        """The inverse of `decode`."""
        return linear if self.curve is None else np.interp(linear, self.curve, CURVE_STEPS)

    def linear(self, stored: Array) -> Array:
        """Stored RGB as float32 linear light in the picture's own primaries, with white at 1."""
        if self.curve is None:
            return np.asarray(stored * (1 / self.white), dtype=np.float32)
        if stored.dtype.kind == "f":
            return self.decode(stored).astype(np.float32)
        return cv2.LUT(stored, _linear_table(self, stored.dtype))


SRGB = Encoding("photo", srgb_to_linear(CURVE_STEPS))


def full_scale(dtype: np.dtype) -> int:
    """The stored value of a finished picture's white."""
    return 1 if dtype.kind == "f" else int(np.iinfo(dtype).max)


def levels(dtype: np.dtype) -> Array:
    """Every value of an 8- or 16-bit type, on a scale from 0 to 1."""
    return np.linspace(0, 1, full_scale(dtype) + 1)


def quantized(values: Array, dtype: np.dtype) -> Array:
    """Values from 0 to 1 as those that a finished picture of this type stores."""
    if dtype.kind == "f":
        return values.astype(dtype)
    return np.rint(np.clip(values, 0, 1) * full_scale(dtype)).astype(dtype)


def converted(stored: Array, dtype: np.dtype) -> Array:
    """A finished picture's values in another type."""
    if stored.dtype == dtype:
        return stored
    if stored.dtype in (np.uint8, np.uint16) and dtype != np.float16:
        return cv2.LUT(stored, quantized(levels(stored.dtype), dtype)).reshape(stored.shape)
    return quantized(stored.astype(np.float32) / full_scale(stored.dtype), dtype)


@lru_cache(maxsize=8)
def _linear_table(encoding: Encoding, dtype: np.dtype) -> Array:
    return encoding.decode(levels(dtype)).astype(np.float32)
