"""Takes a cast out of a finished picture, in its own primaries and without a change of brightness.

Each channel is multiplied in linear light. That alone would tint clipped highlights, as their
true colour is lost, so pixels whose every channel is near the top are then lifted back to white.
"""

from collections.abc import Callable

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.develop import ROOTS
from ccbench.imaging.encoding import LUMINANCE, Encoding, converted, full_scale, levels, quantized
from ccbench.imaging.lightmap import enlarged
from ccbench.imaging.photo import Photo

# White is dimmed no further than this stored value, so that the lift leaves the midtones alone.
_LOWEST_WHITE = 0.75
_DEEP = np.dtype(np.uint16)


def finished_strips(photo: Photo, light: Array) -> Callable[[slice], Array]:
    """What gives any rows of the corrected RGB. `light` is in own primaries, with its top at 1."""
    dtype = photo.pixels.dtype
    work = dtype if dtype == np.uint8 else _DEEP
    gains, knee = gains_and_knee(photo.encoding, light, work)
    correct = (_by_tables if light.ndim == 1 else _by_map)(photo, gains, knee, work)
    return lambda rows: converted(correct(converted(photo.rgb[rows], work), rows), dtype)


def gains_and_knee(encoding: Encoding, light: Array, dtype: np.dtype) -> tuple[Array, Array]:
    """The gains in linear light, and the stored value above which a pixel is lifted.

    The gains keep the luminance of a grey. The lift adds to all channels what the lowest has
    above the knee, which is just enough to bring white back to the top.
    """
    top = full_scale(dtype)
    luminance = light @ (LUMINANCE @ encoding.to_srgb)
    white = np.rint(np.maximum(encoding.encode(luminance), _LOWEST_WHITE) * top)
    return encoding.decode(white / top)[..., None] / light, 2 * white - top


def _by_tables(
    photo: Photo, gains: Array, knee: Array, dtype: np.dtype
) -> Callable[[Array, slice], Array]:
    linear = photo.encoding.decode(levels(dtype))
    tables = [quantized(photo.encoding.encode(linear * gain), dtype) for gain in gains]

    def correct(stored: Array, rows: slice) -> Array:
        planes = cv2.split(stored)  # one table on one plane is twice as fast as three on three
        for plane, table in zip(planes, tables, strict=True):
            cv2.LUT(plane, table, plane)
        return _lifted(list(planes), np.full(planes[0].shape, knee, dtype))

    return correct


def _by_map(
    photo: Photo, gains: Array, knee: Array, dtype: np.dtype
) -> Callable[[Array, slice], Array]:
    """Multiplies square roots, which then index the table that encodes them."""
    to_root = np.sqrt(photo.encoding.decode(levels(dtype)), dtype=np.float32) * (len(ROOTS) - 1)
    from_root = quantized(photo.encoding.encode(ROOTS**2), dtype)
    field = enlarged(np.dstack([np.sqrt(gains), knee]), photo)

    def correct(stored: Array, rows: slice) -> Array:
        *root_gains, knees = cv2.split(field(rows))
        planes = [
            cv2.LUT(cv2.multiply(cv2.LUT(plane, to_root), gain, dtype=cv2.CV_16U), from_root)
            for plane, gain in zip(cv2.split(stored), root_gains, strict=True)
        ]
        return _lifted(planes, (knees + 0.01).astype(dtype))

    return correct


def _lifted(planes: list[Array], knees: Array) -> Array:
    lowest = np.minimum(np.minimum(planes[0], planes[1]), planes[2])
    lift = cv2.subtract(lowest, knees)
    return cv2.merge([cv2.add(plane, lift, plane) for plane in planes])
