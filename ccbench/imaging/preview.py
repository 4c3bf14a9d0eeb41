"""What to show on a screen: H x W x 3 arrays of 8-bit sRGB."""

from dataclasses import replace

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.spaces import camera_to_srgb, daylight_white
from ccbench.imaging.balance import balanced, developed, usable_light
from ccbench.imaging.decode import photo_of
from ccbench.imaging.encoding import SRGB, Encoding, converted, levels, quantized
from ccbench.imaging.image import Image
from ccbench.imaging.photo import Photo

_BYTE, _DEEP = np.dtype(np.uint8), np.dtype(np.uint16)
_SRGB_BYTES = quantized(SRGB.encode(levels(_DEEP)), _BYTE)


def preview(photo: Photo, light: Array | None = None) -> Array:
    """A photo with a light or a map divided out; with none, as the camera made it.

    It is as large as the photo, so pass `photo.reduced(side)`. What is transparent shows white.
    """
    if photo.encoding.domain == "raw":
        shown = developed(photo, photo.encoding.uncorrected if light is None else light)
    else:
        shown = photo if light is None else balanced(photo, light)
    rgb = _in_srgb(shown)
    return rgb if shown.alpha is None else on_white(rgb, converted(shown.alpha, _BYTE))


def image_preview(image: Image, light: Array | None = None) -> Array:
    """`preview` of a linear image. A raw one gets an exposure, its matrix and a tone curve."""
    if image.domain == "photo":
        return preview(Photo(quantized(SRGB.encode(image.pixels), _DEEP), SRGB), light)
    photo = photo_of(image.pixels, linear=True)
    if image.matrix is not None:
        daylight = daylight_white(image.matrix)
        encoding = replace(photo.encoding, matrix=image.matrix, uncorrected=daylight)
        photo = replace(photo, encoding=encoding)
    return preview(photo, light)


def swatch(light: Array, encoding: Encoding) -> Array:
    """The colour of a light, or of each in a map, as it looks beside daylight."""
    if encoding.matrix is not None:
        light = (light / daylight_white(encoding.matrix)) @ camera_to_srgb(encoding.matrix).T
    return quantized(SRGB.encode(usable_light(light)), _BYTE)


def on_white(colors: Array, alpha: Array) -> Array:
    """8-bit colours laid over white."""
    cover = np.repeat(alpha[..., None], colors.shape[2], axis=2)
    return cv2.bitwise_not(cv2.multiply(~colors, cover, scale=1 / 255)).reshape(colors.shape)


def _in_srgb(photo: Photo) -> Array:
    if photo.encoding is SRGB:
        return np.ascontiguousarray(converted(photo.rgb, _BYTE))
    linear = cv2.transform(photo.encoding.linear(photo.rgb), photo.encoding.to_srgb)
    return cv2.LUT(quantized(linear, _DEEP), _SRGB_BYTES)
