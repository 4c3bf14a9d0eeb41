"""A decoded photo: its stored values, what they mean, and what else its file held."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.encoding import Encoding


@dataclass(frozen=True)
class Metadata:
    """What a file holds beside its pixels.

    Attributes:
        format: a key of `encode.FORMATS`, "raw", or "array".
        bits: the bits that the file stores for each sample.
        icc: its colour profile, made up from its colour tags where it has those instead.
        exif: the camera's tags, as they are to be for an upright copy.
        xmp, iptc: its captions, keywords and ratings.
        comments: the name and content of each free text, which only its own format can hold.
        dpi: the pixels to an inch in print, across and down, where it says so outside its EXIF.
        orientation: the EXIF code of the turn that makes the stored pixels upright.
        hdr: the code of its curve, if that is one for high dynamic range.
        lossless: whether the file keeps every value.
        subsampled: whether the file keeps colour at half the resolution.
        extras: the names of its parts that no output keeps.
    """

    format: str = "array"
    bits: int = 8
    icc: bytes = b""
    exif: bytes = b""
    xmp: bytes = b""
    iptc: bytes = b""
    comments: tuple[tuple[bytes, bytes], ...] = ()
    dpi: tuple[float, float] | None = None
    orientation: int = 1
    hdr: int | None = None
    lossless: bool = False
    subsampled: bool = False
    extras: tuple[str, ...] = ()

    def dropping(self, part: str, **changes: Any) -> "Metadata":
        """With one more part named as dropped."""
        return replace(self, extras=(*self.extras, part), **changes)


@dataclass(frozen=True, eq=False)
class Photo:
    """Upright H x W x C `pixels` in their own dtype: grey, grey and alpha, RGB, or RGBA."""

    pixels: Array
    encoding: Encoding
    metadata: Metadata = field(default_factory=Metadata)

    @property
    def is_grey(self) -> bool:
        return bool(self.pixels.shape[2] < 3)

    @property
    def is_raw(self) -> bool:
        """Whether this is a camera's RAW file, which is developed when it is corrected."""
        return self.metadata.format == "raw"

    @property
    def rgb(self) -> Array:
        """A view of the colour channels."""
        if self.is_grey:
            return np.broadcast_to(self.pixels[..., :1], (*self.pixels.shape[:2], 3))
        return self.pixels[..., :3]

    @property
    def alpha(self) -> Array | None:
        return self.pixels[..., -1] if self.pixels.shape[2] % 2 == 0 else None

    def sampled(self, side: int) -> "Photo":
        """A copy of every n-th pixel, at most `side` long. A photo near that size stays whole."""
        height, width = self.pixels.shape[:2]
        step = math.ceil(max(height, width) / side) if max(height, width) > 3 * side else 1
        rows = slice(min(step, height) // 2, None, step)
        columns = slice(min(step, width) // 2, None, step)
        return replace(self, pixels=self.pixels[rows, columns].copy())

    def reduced(self, side: int) -> "Photo":
        """A smooth copy for previews, with the long side at most `side`."""
        height, width, channels = self.pixels.shape
        scale = side / max(height, width)
        if scale >= 1:
            return self
        size = (max(1, round(width * scale)), max(1, round(height * scale)))
        pixels = self.pixels
        if pixels.dtype not in (np.uint8, np.uint16):
            pixels = pixels.astype(np.float32, copy=False)
        # OpenCV halves an image many times faster than it averages by any other ratio.
        while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
            even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
            pixels = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
        return replace(self, pixels=pixels.reshape(size[1], size[0], channels))
