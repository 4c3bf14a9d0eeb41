"""From a published file's counts to linear pixels, with what may not be used set to zero."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError

# Sensors bend, and resampling mixes clipped photosites in, a little below the stated level.
_CLIPPED = 0.98


@dataclass(frozen=True)
class Levels:
    """The counts of black and of saturation."""

    black: float
    white: float

    def linear(self, counts: Array) -> Array:
        """Black at 0 and saturation at 1. A pixel with a clipped channel has lost its colour."""
        pixels = counts.astype(np.float32)
        pixels -= self.black
        pixels *= 1 / max(self.white - self.black, 1)
        np.maximum(pixels, 0, out=pixels)
        r, g, b = np.moveaxis(pixels, -1, 0)
        pixels[(r >= _CLIPPED) | (g >= _CLIPPED) | (b >= _CLIPPED)] = 0
        return pixels


def _read(path: Path) -> Array:
    from ccbench.imaging.decode import read_pixels  # Reading a truth alone needs no codec.

    return read_pixels(path)


def read_counts(path: Path) -> Array:
    """A published image. An 8-bit one is a preview or a conversion, to which no level applies."""
    counts = _read(path)
    if counts.dtype != np.uint16:
        raise UserError(
            f"{path}: this data set is published as 16-bit counts, but the file holds "
            f"{counts.dtype}. Use the published file."
        )
    return counts


def read_linear(path: Path) -> Array:
    """An image that is linear already. Pixels that are not finite are masked."""
    stored = _read(path)
    pixels = stored.astype(np.float32)
    if stored.dtype.kind in "ui":
        pixels *= 1 / np.iinfo(stored.dtype).max
    else:
        pixels[~np.isfinite(pixels).all(axis=-1)] = 0
    return np.maximum(pixels, 0, out=pixels)


def mask_polygon(pixels: Array, corners: Array) -> None:
    """Zero the convex hull of these (x, y) corners, in place."""
    import cv2

    hull = cv2.convexHull(np.round(corners).astype(np.int32))
    cv2.fillConvexPoly(pixels, hull, (0, 0, 0))


def mask_corner(pixels: Array, rows: float, columns: float) -> None:
    """Zero this share of the last rows and columns, in place: where the SpyderCube stands."""
    height, width = pixels.shape[:2]
    pixels[height - round(rows * height) :, width - round(columns * width) :] = 0
