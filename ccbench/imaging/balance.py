"""Divides a light, or a map of lights, out of a photo."""

from dataclasses import replace

import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.develop import develop
from ccbench.imaging.encoding import SRGB, Encoding, converted
from ccbench.imaging.finished import finished_renderer
from ccbench.imaging.lightmap import enlarged
from ccbench.imaging.photo import Photo
from ccbench.imaging.strips import Renderer, for_strips

# No channel is raised by more than 100 times another, even for a light that lacks it.
_WEAKEST_CHANNEL = 0.01


def balanced(photo: Photo, light: Array, *, in_place: bool = False) -> Photo:
    """The photo as it would be under a white light. `light` is RGB, or an h x w x 3 map of it.

    A RAW file is developed to 16-bit sRGB; all else keeps its dtype and encoding. With
    `in_place`, the photo's own pixels are overwritten, which halves the memory.
    """
    if photo.is_grey:
        return photo if in_place else replace(photo, pixels=photo.pixels.copy())
    in_place = in_place and photo.pixels.flags.carray
    pixels = photo.pixels if in_place else np.empty(photo.pixels.shape, photo.pixels.dtype)
    light = _own_light(photo.encoding, light)
    if photo.is_raw:
        return replace(_filled(photo, pixels, _developer(photo, light)), encoding=SRGB)
    renderer = _linear_renderer if photo.encoding.curve is None else finished_renderer
    return _filled(photo, pixels, renderer(photo, light))


def developed(photo: Photo, light: Array) -> Photo:
    """Any sensor's values under a light, as an 8-bit sRGB picture."""
    channels = 3 if photo.alpha is None else 4
    pixels = np.empty((*photo.pixels.shape[:2], channels), np.uint8)
    render = _developer(photo, _own_light(photo.encoding, light))
    return replace(_filled(photo, pixels, render), encoding=SRGB)


def usable_light(light: Array) -> Array:
    """With its strongest channel at 1, and none near zero. Black, which says nothing, is white."""
    strongest = np.max(light, axis=-1, keepdims=True)
    scaled = np.divide(light, strongest, out=np.ones(np.shape(light)), where=strongest > 0)
    return np.asarray(np.maximum(scaled, _WEAKEST_CHANNEL))


def _own_light(encoding: Encoding, light: Array) -> Array:
    """In the picture's own primaries, so that no colour has to fit into sRGB on the way."""
    return usable_light(light @ np.linalg.inv(encoding.to_srgb).T)


def _filled(photo: Photo, pixels: Array, render: Renderer) -> Photo:
    def fill(rows: slice) -> None:
        rgb = np.ascontiguousarray(pixels[rows, :, :3])
        render(rows, rgb)
        if photo.alpha is not None:
            pixels[rows] = np.dstack([rgb, converted(photo.alpha[rows], pixels.dtype)])

    for_strips(pixels.shape[0], pixels.shape[1], fill)
    return replace(photo, pixels=pixels)


def _linear_renderer(photo: Photo, light: Array) -> Renderer:
    """No gain is below 1, so what was clipped in every channel is clipped in every one again."""
    dtype, gains = photo.pixels.dtype, enlarged(1 / light, photo)
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    top = photo.encoding.white.max() if photo.encoding.clips else limits.max

    def render(rows: slice, out: Array) -> None:
        values = photo.rgb[rows] * gains(rows)
        np.clip(values, float(limits.min), float(top), out=values)
        out[:] = values if dtype.kind == "f" else np.rint(values, out=values)

    return render


def _developer(photo: Photo, light: Array) -> Renderer:
    """Green keeps its exposure under any light, as far as highlights then stay white."""
    encoding = photo.encoding
    exposure = max(encoding.exposure * float(light[..., 1].mean()), min(encoding.exposure, 1))
    gains = enlarged(1 / light / encoding.white, photo)

    def render(rows: slice, out: Array) -> None:
        values = np.multiply(photo.rgb[rows], gains(rows), dtype=np.float32)
        out[:] = develop(values, encoding.matrix, out.dtype, exposure)

    return render
