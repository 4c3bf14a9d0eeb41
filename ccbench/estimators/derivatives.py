"""Gaussian blur and derivatives, with the kernels of van de Weijer, Gevers and Gijsenij (2007)."""

import math
from functools import lru_cache

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.image import Image

SIDE = 256
"""The long side at which a sigma is stated."""

_LEAST_SIGMA = 0.5
_CLIPPED = 0.995


def response(image: Image, order: int, sigma: float) -> Array:
    """The n x 3 responses at the usable pixels: colours at order 0, else derivative magnitudes.

    Sigma is in pixels at a long side of 256. On a smaller image it shrinks in proportion, so that
    it spans the same part of the scene. The brightest value in the image counts as 1.
    """
    image = image.reduced(SIDE)
    pixels = image.pixels / max(float(image.pixels.max()), np.finfo(np.float32).tiny)
    usable = _unclipped(image)
    if sigma == 0:
        return selected(pixels, usable)
    sigma = max(sigma * max(usable.shape) / SIDE, _LEAST_SIGMA)
    filtered = _magnitude(_filled(pixels, image.mask, sigma), order, sigma)
    return selected(filtered, _inside_frame(usable, sigma))


def selected(pixels: Array, mask: Array) -> Array:
    """As `pixels[mask]`, several times as fast."""
    colors = pixels.reshape(-1, 3)
    return colors if mask.all() else colors.compress(mask.ravel(), axis=0)


def _unclipped(image: Image) -> Array:
    """The mask without a photo's clipped pixels and their neighbours, unless that leaves none.

    A raw image has no fixed white: its reader masks what the sensor clipped.
    """
    if image.domain == "raw":
        return image.mask
    clipped = cv2.inRange(image.pixels, (0, 0, 0), (_CLIPPED,) * 3) == 0
    usable = image.mask & (cv2.dilate(clipped.astype(np.uint8), np.ones((3, 3))) == 0)
    return usable if usable.any() else image.mask


def _inside_frame(usable: Array, sigma: float) -> Array:
    width = math.ceil(sigma) + 1
    inside = np.zeros_like(usable)
    inside[width:-width, width:-width] = usable[width:-width, width:-width]
    return inside if inside.any() else usable


def _filled(pixels: Array, mask: Array, sigma: float) -> Array:
    """Masked pixels take the colour around them, so that the rim of a mask is not an edge."""
    if mask.all():
        return pixels
    holes, filled = np.flatnonzero(~mask), pixels.copy()
    weight = _filter(mask.astype(np.float32), sigma, 0, 0).reshape(-1, 1).take(holes, axis=0)
    around = _filter(pixels, sigma, 0, 0).reshape(-1, 3).take(holes, axis=0)
    filled.reshape(-1, 3)[holes] = around / np.maximum(weight, 1e-12)
    return filled


def _magnitude(pixels: Array, order: int, sigma: float) -> Array:
    if order == 0:
        return _filter(pixels, sigma, 0, 0)
    along, down = _filter(pixels, sigma, order, 0), _filter(pixels, sigma, 0, order)
    squares = along * along + down * down
    if order == 2:
        squares += 4 * _filter(pixels, sigma, 1, 1) ** 2
    return np.asarray(np.sqrt(squares))


def _filter(pixels: Array, sigma: float, along: int, down: int) -> Array:
    kernels = _kernel(sigma, along), _kernel(sigma, down)
    return cv2.sepFilter2D(pixels, -1, *kernels, borderType=cv2.BORDER_REPLICATE)


@lru_cache(maxsize=64)
def _kernel(sigma: float, order: int) -> Array:
    radius = math.floor(3 * sigma + 0.5)
    x = np.arange(-radius, radius + 1, dtype=np.float64)
    gauss = np.exp(-(x**2) / (2 * sigma**2))
    if order == 0:
        return np.asarray(gauss / gauss.sum())
    if order == 1:
        return np.asarray(x * gauss / (x * x * gauss).sum())
    second = (x**2 / sigma**4 - 1 / sigma**2) * gauss
    second -= second.mean()
    return np.asarray(second / (x * x * second / 2).sum())
