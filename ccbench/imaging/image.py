"""The linear image that every estimator takes."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from ccbench.color.arrays import Array

Domain = Literal["raw", "photo"]


@dataclass(frozen=True, eq=False)
class Image:
    """An image in linear light.

    Attributes:
        pixels: H x W x 3 float32 RGB: finite, not negative, and zero where masked.
        mask: H x W, true where a pixel may be used.
        domain: "raw" is a sensor's RGB at any exposure, with the black level removed.
            "photo" is a finished picture in linear sRGB, with white at 1.
        matrix: the camera's 3 x 3 XYZ-to-camera matrix, where a raw image has one.
    """

    pixels: Array
    mask: Array
    domain: Domain = "raw"
    matrix: Array | None = None

    @classmethod
    def of(cls, pixels: Array, domain: Domain = "raw", matrix: Array | None = None) -> "Image":
        """An image of linear pixels, in which the all-zero ones are masked."""
        pixels = np.ascontiguousarray(pixels, dtype=np.float32)
        mask = (pixels[..., 0] > 0) | (pixels[..., 1] > 0) | (pixels[..., 2] > 0)
        return cls(pixels, mask, domain, matrix)

    def resized(self, width: int, height: int) -> "Image":
        """Averaged over the usable pixels; a pixel that is mostly masked becomes masked."""
        if self.mask.shape == (height, width):
            return self
        size = (width, height)
        pixels: Array = cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)
        if self.mask.all():
            return Image(pixels, np.ones((height, width), bool), self.domain, self.matrix)
        share = cv2.resize(self.mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        mask = share > 0.5 * share.max()
        pixels *= (mask / np.maximum(share, 1e-6))[..., None]
        return Image(pixels, mask, self.domain, self.matrix)

    def reduced(self, side: int) -> "Image":
        """With the long side at most `side`, in the same proportions."""
        height, width = self.mask.shape
        scale = min(1.0, side / max(height, width))
        return self.resized(max(1, round(width * scale)), max(1, round(height * scale)))
