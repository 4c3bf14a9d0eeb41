"""The small linear copy that estimators see, and the light of a grey patch."""

from dataclasses import replace

import cv2
import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.imaging.encoding import SRGB, full_scale
from ccbench.imaging.image import Image
from ccbench.imaging.photo import Photo

Box = tuple[int, int, int, int]

_CLIPPED = 0.98


def linear_copy(photo: Photo, side: int) -> Image:
    """The photo in linear light, with a long side near `side` unless it is smaller.

    Transparent pixels are masked, and so are a sensor's clipped ones. A finished picture keeps
    those, since they tell of its balance.
    """
    if photo.encoding.domain == "photo":
        return _image(photo.sampled(side))
    return _image(photo.sampled(2 * side)).reduced(side)  # averaging calms a sensor's noise


def patch_light(photo: Photo, box: Box) -> Array:
    """The light on a grey patch at (left, top, width, height), in pixels of the upright photo."""
    left, top, width, height = box
    rows, columns = photo.pixels.shape[:2]
    if min(width, height) < 1 or not (0 <= left <= columns - width and 0 <= top <= rows - height):
        raise UserError(
            f"The grey patch {left},{top},{width},{height} is not inside the photo, which is "
            f"{columns} x {rows} pixels. Count from its top left corner."
        )
    patch = replace(photo, pixels=photo.pixels[top : top + height, left : left + width])
    patch = patch.sampled(256)
    image, usable = _image(patch), np.ones(patch.pixels.shape[:2], bool)
    if photo.encoding.clips or photo.encoding.curve is not None:
        usable = ~_clipped(photo.encoding.linear(patch.rgb))
    if usable.mean() < 0.5:
        raise UserError("The grey patch is overexposed, so its colour is lost. Pick a darker one.")
    total = image.pixels[usable].sum(axis=0, dtype=np.float64)
    if total.min() <= 0.01 * total.max():
        raise UserError("The grey patch is black or strongly coloured. Pick a grey or white one.")
    return unit(total)


def _image(photo: Photo) -> Image:
    encoding = photo.encoding
    pixels = encoding.linear(photo.rgb)
    if encoding.domain == "photo" and encoding is not SRGB:
        pixels = cv2.transform(pixels, encoding.to_srgb)
    np.maximum(pixels, 0, out=pixels)
    if encoding.domain == "photo":
        mask = np.ones(pixels.shape[:2], bool)
    else:
        mask = Image.of(pixels).mask
        if encoding.clips and (unclipped := mask & ~_clipped(pixels)).any():
            mask = unclipped
    if photo.alpha is not None:
        mask &= photo.alpha > 0.02 * min(full_scale(photo.alpha.dtype), photo.alpha.max())
    if not mask.all():
        pixels[~mask] = 0
    return Image(pixels, mask, encoding.domain, encoding.matrix)


def _clipped(linear: Array) -> Array:
    high = linear >= _CLIPPED
    return np.asarray(high[..., 0] | high[..., 1] | high[..., 2])
