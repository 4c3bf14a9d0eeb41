"""Divides a light, or a map of lights, out of a photo."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.develop import develop
from ccbench.imaging.encoding import SRGB, Encoding, converted
from ccbench.imaging.finished import finished_strips
from ccbench.imaging.lightmap import enlarged
from ccbench.imaging.photo import Photo
from ccbench.imaging.strips import for_strips

# No channel is raised by more than 100 times another, even for a light that lacks it.
_WEAKEST_CHANNEL = 0.01


def balanced(photo: Photo, light: Array, *, in_place: bool = False) -> Photo:
    """The photo as it would be under a white light. `light` is RGB, or an h x w x 3 map of it.

    A RAW file is developed to 16-bit sRGB; all else keeps its dtype and encoding. With
    `in_place`, the photo's own pixels are overwritten, which halves the memory.
    """
    if photo.is_grey:
        return photo if in_place else replace(photo, pixels=photo.pixels.copy())
    pixels = photo.pixels if in_place else np.empty(photo.pixels.shape, photo.pixels.dtype)
    light = _own_light(photo.encoding, light)
    if photo.is_raw:
        return replace(
            _filled(photo, pixels, _developed(photo, light, pixels.dtype)), encoding=SRGB
        )
    strips = _linear if photo.encoding.curve is None else finished_strips
    return _filled(photo, pixels, strips(photo, light))


def developed(photo: Photo, light: Array) -> Photo:
    """Any sensor's values under a light, as an 8-bit sRGB picture."""
    channels = 3 if photo.alpha is None else 4
    pixels = np.empty((*photo.pixels.shape[:2], channels), np.uint8)
    strips = _developed(photo, _own_light(photo.encoding, light), pixels.dtype)
    return replace(_filled(photo, pixels, strips), encoding=SRGB)


def usable_light(light: Array) -> Array:
    """With its strongest channel at 1, and none near zero. Black, which says nothing, is white."""
    strongest = np.max(light, axis=-1, keepdims=True)
    scaled = np.divide(light, strongest, out=np.ones(np.shape(light)), where=strongest > 0)
    return np.asarray(np.maximum(scaled, _WEAKEST_CHANNEL))


def _own_light(encoding: Encoding, light: Array) -> Array:
    """In the picture's own primaries, so that no colour has to fit into sRGB on the way."""
    return usable_light(light @ np.linalg.inv(encoding.to_srgb).T)


def _filled(photo: Photo, pixels: Array, strips: Callable[[slice], Array]) -> Photo:
    def fill(rows: slice) -> None:
        pixels[rows, :, :3] = strips(rows)
        if photo.alpha is not None:
            pixels[rows, :, 3] = converted(photo.alpha[rows], pixels.dtype)

    for_strips(pixels.shape[0], pixels.shape[1], fill)
    return replace(photo, pixels=pixels)


def _linear(photo: Photo, light: Array) -> Callable[[slice], Array]:
    """No gain is below 1, so what was clipped in every channel is clipped in every one again."""
    dtype, gains = photo.pixels.dtype, enlarged(1 / light, photo)
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    top = photo.encoding.white.max() if photo.encoding.clips else limits.max

    def correct(rows: slice) -> Array:
        values = photo.rgb[rows] * gains(rows)
        np.clip(values, float(limits.min), float(top), out=values)
        return values if dtype.kind == "f" else np.rint(values, out=values)

    return correct


def _developed(photo: Photo, light: Array, dtype: np.dtype) -> Callable[[slice], Array]:
    """Green keeps its exposure under any light, as far as highlights then stay white."""
    encoding = photo.encoding
    exposure = np.maximum(encoding.exposure * light[..., 1:2], 1)
    gains = enlarged(exposure / light / encoding.white, photo)
    return lambda rows: develop(
        np.multiply(photo.rgb[rows], gains(rows), dtype=np.float32), encoding.matrix, dtype
    )
