"""Takes a cast out of a finished picture, in its own primaries and without a change of brightness.

Each channel is multiplied in linear light. That alone would tint clipped highlights, as their
true colour is lost, so pixels whose every channel is near the top are then lifted back to white.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.develop import ROOTS
from ccbench.imaging.encoding import LUMINANCE, Encoding, converted, full_scale, levels, quantized
from ccbench.imaging.lightmap import enlarged
from ccbench.imaging.photo import Photo
from ccbench.imaging.strips import Renderer

# White is dimmed no further than this stored value, so that the lift leaves the midtones alone.
_LOWEST_WHITE = 0.75
_DEEP = np.dtype(np.uint16)

# From a strip's planes and rows to those planes times the gains, and the knee at each pixel.
_Multiplier: TypeAlias = Callable[[Sequence[Array], slice], tuple[Sequence[Array], Array]]


def finished_renderer(photo: Photo, light: Array) -> Renderer:
    """`light` is in the picture's own primaries, with its strongest channel at 1."""
    dtype = photo.pixels.dtype
    work, depth = (dtype, cv2.CV_8U) if dtype == np.uint8 else (_DEEP, cv2.CV_16U)
    gains, knee = _gains_and_knee(photo.encoding, light, work)
    multiply = (_by_tables if light.ndim == 1 else _by_map)(photo, gains, knee, work)

    def render(rows: slice, out: Array) -> None:
        planes, knees = multiply(cv2.split(converted(photo.rgb[rows], work)), rows)
        lowest = cv2.min(planes[0], planes[1])
        cv2.min(lowest, planes[2], lowest)
        lift = cv2.subtract(lowest, knees, lowest)
        if lift.dtype != work:  # a map's floats, whose difference does not stop at 0
            np.maximum(lift, 0, out=lift)
        if lift.dtype != work or cv2.hasNonZero(lift):
            planes = [cv2.add(plane, lift, plane, dtype=depth) for plane in planes]
        if dtype == work:
            cv2.merge(planes, out)
        else:
            out[:] = converted(cv2.merge(planes), dtype)

    return render


def _gains_and_knee(encoding: Encoding, light: Array, dtype: np.dtype) -> tuple[Array, Array]:
    """The gains in linear light, and the stored value above which a pixel is lifted.

    The gains keep the luminance of a grey. The lift adds to all channels what the lowest has
    above the knee, which is just enough to bring white back to the top.
    """
    top = full_scale(dtype)
    luminance = light @ (LUMINANCE @ encoding.to_srgb)
    white = np.rint(np.maximum(encoding.encode(luminance), _LOWEST_WHITE) * top)
    return encoding.decode(white / top)[..., None] / light, 2 * white - top


def _by_tables(photo: Photo, gains: Array, knee: Array, dtype: np.dtype) -> _Multiplier:
    """One table on each plane is much faster than three tables on interleaved channels."""
    linear = photo.encoding.decode(levels(dtype))
    tables = [quantized(photo.encoding.encode(linear * gain), dtype) for gain in gains]
    if dtype == np.uint8:  # for two pixels at a time, which takes half as long
        tables = [(table.astype(_DEEP)[:, None] << 8 | table).ravel() for table in tables]

    def multiply(planes: Sequence[Array], rows: slice) -> tuple[Sequence[Array], Array]:
        for plane, table in zip(planes, tables, strict=True):
            _look_up(plane.reshape(-1), table)
        return planes, np.full(planes[0].shape, knee, dtype)

    return multiply


def _look_up(values: Array, table: Array) -> None:
    """In place, 16 bits at a time. The low half of an entry serves an odd byte at the end."""
    if values.nbytes % 2:
        values[-1] = table[values[-1]] & 0xFF
        values = values[:-1]
    if values.size:
        words = values.view(_DEEP)[None]
        cv2.LUT(words, table, words)


def _by_map(photo: Photo, gains: Array, knee: Array, dtype: np.dtype) -> _Multiplier:
    """Multiplies square roots, which then index the table that encodes them."""
    to_root = np.sqrt(photo.encoding.decode(levels(dtype)), dtype=np.float32) * (len(ROOTS) - 1)
    from_root = (photo.encoding.encode(ROOTS**2) * full_scale(dtype)).astype(np.float32)
    field = enlarged(np.dstack([np.sqrt(gains), knee]), photo)

    def multiply(planes: Sequence[Array], rows: slice) -> tuple[Sequence[Array], Array]:
        *root_gains, knees = cv2.split(field(rows))
        products = [
            cv2.multiply(cv2.LUT(plane, to_root), gain, dtype=cv2.CV_16U)
            for plane, gain in zip(planes, root_gains, strict=True)
        ]
        return [cv2.LUT(each, from_root) for each in products], knees

    return multiply
