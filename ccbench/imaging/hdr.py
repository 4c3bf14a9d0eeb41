"""Brings an HDR picture (ITU-R BT.2100) to standard range, where white is at the top."""

import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.transfer import linear_to_srgb
from ccbench.imaging.encoding import levels, quantized

# By their codes in ITU-T H.273.
PQ, HLG = 16, 18

_DISPLAY_NITS = 100
_PEAK = 10  # times the display's white: what is brighter is clipped


def standard_range(pixels: Array, transfer: int) -> Array:
    """In place, with sRGB's curve and a shoulder for the highlights. Alpha stays."""
    nits = (_pq_nits if transfer == PQ else _hlg_nits)(levels(pixels.dtype))
    linear = nits / _DISPLAY_NITS
    rolled = linear * (1 + linear / _PEAK**2) / (1 + linear)
    table = quantized(linear_to_srgb(rolled), pixels.dtype)
    for channel in range(1 if pixels.shape[2] < 3 else 3):
        pixels[..., channel] = table[pixels[..., channel]]
    return pixels


def _pq_nits(signal: Array) -> Array:
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: Array) -> Array:
    """On a display of 1000 nits."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2)
