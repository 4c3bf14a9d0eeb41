"""Brings a file's samples to the form that a `Photo` holds."""

import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.encoding import full_scale, quantized


def full_range(pixels: Array, bits: int) -> Array:
    """Samples of, say, 10 bits, stretched so that their white is the white of their type."""
    if pixels.dtype.kind != "u" or bits == 8 * pixels.itemsize:
        return pixels
    return np.asarray(quantized(np.linspace(0, 1, 2**bits), pixels.dtype)[pixels])


def straight_alpha(pixels: Array) -> Array:
    """Colours that were stored times their alpha, divided by it again in place."""
    alpha = pixels[..., -1:].astype(np.float32)
    floor = 1e-6 * full_scale(pixels.dtype)
    pixels[..., :-1] = quantized(pixels[..., :-1] / np.maximum(alpha, floor), pixels.dtype)
    return pixels
