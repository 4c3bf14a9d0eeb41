"""Enlarges a small map along the edges of a photo, by joint bilateral upsampling.

Each pixel takes the values of the nearby cells that look like it. That is worked out beforehand
for each cell and each of 256 shades (a bilateral grid: Chen, Paris and Durand, 2007), so that a
pixel costs one bilinear look-up.
"""

from collections.abc import Callable
from typing import TypeAlias

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.encoding import levels, quantized
from ccbench.imaging.photo import Photo

# From the rows of a strip to the values at its pixels, in an array that broadcasts over the strip.
Field: TypeAlias = Callable[[slice], Array]

_CELLS = 64  # the most along the grid's long side
_SAMPLES = 4  # pixels looked at along each side of a cell
_BINS, _SHADES = 16, 256
_SPREAD_IN_CELLS, _SPREAD_IN_BINS = 1.0, 0.6
_TEXTURE = 12  # the spread of shades in a cell that halves its weight
_PRIOR = 0.004  # the weight of the plain map, which stands where no pixel has a shade
_MAX_COLUMNS = 32_000  # what OpenCV's remap takes at once


def enlarged(values: Array, photo: Photo) -> Field:
    """C values for all of a photo, or an h x w x C map of them, as float32 at any of its rows."""
    height, width = photo.pixels.shape[:2]
    values = values.astype(np.float32)
    if values.ndim == 1:
        row = np.tile(values, (1, width, 1))  # NumPy is slow to broadcast three values
        return lambda rows: row
    if values.shape[:2] == (height, width):
        return lambda rows: values[rows]

    scale = min(1, _CELLS / max(values.shape[:2]))
    down, across = (max(1, round(side * scale)) for side in values.shape[:2])
    size = (across * _SAMPLES, down * _SAMPLES)
    values = _resized(values, size)
    display = _display_values(photo)
    colors = _resized(display(photo.sampled(4 * _CELLS * _SAMPLES).rgb), size)
    shading = _shading(colors, values)
    grid = _grid(_shades(colors, shading), values)
    cell_x, cell_y = _positions(width, across), _positions(height, down)

    def at(rows: slice) -> Array:
        y = _shades(display(photo.rgb[rows]), shading) * np.float32(down)
        y += cell_y[rows, None]
        x = np.tile(cell_x, (len(y), 1))
        spans = [slice(left, left + _MAX_COLUMNS) for left in range(0, width, _MAX_COLUMNS)]
        parts = [cv2.remap(grid, x[:, span], y[:, span], cv2.INTER_LINEAR) for span in spans]
        return np.atleast_3d(parts[0] if len(parts) == 1 else np.hstack(parts))

    return at


def _display_values(photo: Photo) -> Callable[[Array], Array]:
    """From stored RGB to 8 bits in which equal steps look about equal."""
    encoding, dtype = photo.encoding, photo.pixels.dtype
    byte = np.dtype(np.uint8)
    if encoding.curve is not None and dtype == byte:
        return np.ascontiguousarray
    if encoding.curve is not None and dtype == np.uint16:
        table = quantized(np.sqrt(encoding.decode(levels(dtype))), byte)
        return lambda stored: cv2.LUT(stored, table)
    gain = np.float32(255**2 * encoding.exposure / encoding.white.max())
    return lambda stored: cv2.convertScaleAbs(
        np.sqrt(np.abs(np.multiply(stored, gain, dtype=np.float32)))
    )


def _shading(colors: Array, values: Array) -> Array:
    """The affine map from colour to the one shade that best shows the edges in the values.

    Brightness alone would miss the edge between a warm and a cool light of the same strength.
    """
    colors = colors.astype(np.float32)
    moments = np.full((3, 3), 1e-6)
    for axis in (0, 1):
        steps = _steps(colors, axis) * np.linalg.norm(_steps(values, axis), axis=1, keepdims=True)
        moments += steps.T @ steps
    direction = np.linalg.eigh(moments).eigenvectors[:, -1]
    low, high = np.quantile(colors.reshape(-1, 3) @ direction, [0.002, 0.998])
    gain = (_SHADES - 1) / max(high - low, 128)  # a flat picture's noise is no edge
    return np.append(direction * gain, -low * gain)


def _shades(colors: Array, shading: Array) -> Array:
    """OpenCV makes three channels of three faster than it makes one."""
    return cv2.extractChannel(cv2.transform(colors, np.tile(shading, (3, 1))), 0)


def _steps(samples: Array, axis: int) -> Array:
    """The changes from each cell to the next along an axis."""
    cells = samples[_SAMPLES // 2 :: _SAMPLES, _SAMPLES // 2 :: _SAMPLES]
    return np.diff(cells, axis=axis).reshape(-1, samples.shape[2])


def _grid(shades: Array, values: Array) -> Array:
    """The mean value of nearby samples of a similar shade: one layer of cells for each shade."""
    down, across = (side // _SAMPLES for side in shades.shape)
    y, x = np.indices(shades.shape) // _SAMPLES
    slots = ((y * across + x) * _BINS + shades // (_SHADES // _BINS)).ravel()
    # A cell with an edge in it holds a blend of the two sides, so it counts for little.
    variance = shades.reshape(down, _SAMPLES, across, _SAMPLES).var(axis=(1, 3))
    weights = (1 / (1 + variance / _TEXTURE**2))[y, x].ravel()
    weighted = [*(values.reshape(len(slots), -1).T * weights), weights]
    totals = np.stack([np.bincount(slots, each, down * across * _BINS) for each in weighted], -1)
    cells = totals.astype(np.float32).reshape(down, across, -1)
    blurred = cv2.GaussianBlur(cells, (0, 0), _SPREAD_IN_CELLS, borderType=cv2.BORDER_REFLECT)

    bins = np.arange(_BINS)
    similar = np.exp(-0.5 * ((bins[:, None] - bins) / _SPREAD_IN_BINS) ** 2) + _PRIOR
    sums = np.tensordot(similar, blurred.reshape(down * across, _BINS, -1), (1, 1))
    means = (sums[..., :-1] / sums[..., -1:]).astype(np.float32)
    layers = cv2.resize(means, (down * across, _SHADES), interpolation=cv2.INTER_LINEAR)
    return layers.reshape(_SHADES * down, across, -1)


def _positions(pixels: int, cells: int) -> Array:
    """Where the centre of each pixel lies among the centres of the cells."""
    centres = (np.arange(pixels) + 0.5) * cells / pixels - 0.5
    return np.clip(centres, 0, cells - 1).astype(np.float32)


def _resized(array: Array, size: tuple[int, int]) -> Array:
    return np.atleast_3d(cv2.resize(array, size, interpolation=cv2.INTER_AREA))
