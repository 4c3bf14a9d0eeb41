"""The shapes of things, as seen from a little above. x points right, y up and z at the viewer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import cv2
import numpy as np

from ccbench.color.arrays import Array

TILT = 0.28
"""How far down the picture a point moves for each unit that it comes nearer."""

_SUBPIXEL_BITS = 4
# The planes of a drawing. `accent` is where the second material shows; `open` is the share of
# the room's light that reaches a point.
_COVER, _NORMAL, _ACCENT, _OPEN = 0, slice(1, 4), 4, 5


@dataclass(frozen=True, eq=False)
class Shape:
    """Planes of H x W pixels. `foot` is the row of the point at which it stands on the table."""

    cover: Array
    normals: Array
    accent: Array
    open: Array
    foot: float


def _rounded(outline: Array, corners: int) -> Array:
    """Without its corners, and with its ends and their slopes kept."""
    reach = len(outline) // corners + 1
    window = np.hanning(2 * reach + 1)
    padded = np.pad(outline, reach, mode="reflect", reflect_type="odd")
    return np.convolve(padded, window / window.sum(), mode="valid").astype(np.float32)


class _Drawing:
    """A canvas whose unit is the thing's height, with the origin under the thing's middle."""

    def __init__(self, unit: int, radius: float) -> None:
        self.unit, self.left, self.top = unit, 1.02 * radius, 1.02 + TILT * radius
        height, width = round(unit * (self.top + TILT * self.left)), round(2 * unit * self.left)
        self.x = (np.arange(width, dtype=np.float32) + 0.5)[None, :] / unit - self.left
        self.y = self.top - (np.arange(height, dtype=np.float32) + 0.5)[:, None] / unit
        self.planes = np.zeros((6, height, width), np.float32)

    def fill(
        self,
        where: Array,
        normal: Sequence[Array | float],
        accent: Array | float,
        open_: Array | float,
    ) -> None:
        for plane, value in zip(self.planes, (1.0, *normal, accent, open_), strict=True):
            np.copyto(plane, value, where=where, casting="same_kind")

    def polygon(self, corners: Sequence[tuple[float, float]]) -> Array:
        points = [(self.left + x, self.top - y) for x, y in corners]
        inside = np.zeros(self.planes.shape[1:], np.uint8)
        cv2.fillConvexPoly(inside, (np.array(points) * self.unit).astype(np.int32), (1,))
        return inside > 0

    def lathe(
        self,
        radii: Sequence[float],
        height: float = 1.0,
        band: tuple[float, float] = (2, 2),
        hollow: bool = False,
    ) -> None:
        """A solid of revolution with these radii from bottom to top, as a stack of discs."""
        levels = np.linspace(0, 1, 2 * self.unit, dtype=np.float32)
        outline = _rounded(np.interp(levels, np.linspace(0, 1, len(radii)), radii), len(radii))
        disc = self._topmost_disc(levels * height, outline)
        level, radius = levels[disc], np.maximum(outline[disc], 1e-3)
        across, forward = self.x / radius, (level * height - self.y) / (TILT * radius)
        slope = np.gradient(outline, levels * height)[disc]
        accent = (level > band[0]) & (level < band[1])
        self.fill(disc >= 0, (across, -slope, forward), accent, np.minimum(0.45 + 3 * level, 1))
        top = disc == len(levels) - 1
        self.fill(top, (0.0, 1.0, 0.0), accent, 1.0)
        if hollow:
            wall = np.sqrt(np.maximum(1 - across**2, 0))
            inside = top & (across**2 + forward**2 < 0.8)
            self.fill(inside, (-across, 0.2, wall), 0.0, 0.35 - 0.25 * forward)

    def _topmost_disc(self, heights: Array, radii: Array) -> Array:
        disc = np.full(self.planes.shape[1:], -1, np.int32)
        scale, middle = self.unit << _SUBPIXEL_BITS, 1 << (_SUBPIXEL_BITS - 1)
        for index, (height, radius) in enumerate(
            zip(heights.tolist(), radii.tolist(), strict=True)
        ):
            centre = round(self.left * scale) - middle, round((self.top - height) * scale) - middle
            axes = round(radius * scale), round(TILT * radius * scale)
            cv2.ellipse(disc, centre, axes, 0, 0, 360, (index,), -1, cv2.LINE_8, _SUBPIXEL_BITS)
        return disc

    def leaf(self, root: float, angle: float, length: float, width: float) -> None:
        """A pointed blade from this height on the axis, leaning by `angle` from upright."""
        sin, cos = float(np.sin(angle)), float(np.cos(angle))
        along = (self.x * sin + (self.y - root) * cos) / length
        half = np.maximum(4 * width * along * (1 - along), 1e-6)
        across = (self.x * cos - (self.y - root) * sin - 0.1 * sin * along**2) / half
        fold = np.clip(2 * across, -0.6, 0.6)
        normal = (fold * cos + 0.3 * sin, along - fold * sin, 1.0)
        self.fill(np.abs(across) < 1, normal, 1.0, 0.4 + 0.6 * along)

    def block(self, half: float, bottom: float, top: float, shift: float, accent: float) -> None:
        """A cuboid that turns a corner to the viewer."""
        left, near, right, depth = shift - half, shift + 0.45 * half, shift + half, TILT * half
        edges = [(left, -0.3 * depth), (near, -depth), (right, 0.3 * depth)]
        rise = np.minimum(0.55 + 6 * (self.y + depth - bottom), 1)
        for (x, y), (u, v), normal, material in (
            (edges[0], edges[1], (-0.45, 0.0, 0.9), accent),
            (edges[1], edges[2], (0.9, 0.0, 0.45), 0.5),
        ):
            face = [(x, y + bottom), (u, v + bottom), (u, v + top), (x, y + top)]
            self.fill(self.polygon(face), normal, material, rise)
        lid = [(x, y + top) for x, y in (*edges, (2 * shift - near, depth))]
        self.fill(self.polygon(lid), (0.0, 1.0, 0.0), accent, 1.0)


def _turned(radii: Sequence[float], band: tuple[float, float], hollow: bool, unit: int) -> _Drawing:
    drawing = _Drawing(unit, max(radii))
    drawing.lathe(radii, band=band, hollow=hollow)
    return drawing


def _fruit(radii: Sequence[float], unit: int) -> _Drawing:
    drawing = _Drawing(unit, max(radii))
    drawing.lathe(radii, height=0.84)
    drawing.leaf(0.82, 0.9, 0.3, 0.055)
    return drawing


def _mug(unit: int) -> _Drawing:
    drawing = _Drawing(unit, 0.74)
    x, y = drawing.x - 0.42, drawing.y - 0.52
    distance = np.maximum(np.hypot(x, y), 1e-6)
    tube = np.clip((distance - 0.26) / 0.06, -1, 1)
    normal = (tube * x / distance, tube * y / distance, np.sqrt(1 - tube**2))
    drawing.fill(np.abs(tube) < 1, normal, 0.0, 0.9)
    drawing.lathe([0.36, 0.42, 0.43, 0.43, 0.43, 0.43, 0.44], band=(0.55, 0.75), hollow=True)
    return drawing


def _plant(unit: int) -> _Drawing:
    drawing = _Drawing(unit, 0.42)
    drawing.lathe([0.13, 0.15, 0.17, 0.19, 0.2], height=0.33, hollow=True)
    for angle, length in ((0.05, 0.7), (-0.3, 0.66), (0.4, 0.62), (-0.7, 0.52), (0.8, 0.48)):
        drawing.leaf(0.3, angle, length, 0.065)
    for angle, length in ((-0.15, 0.45), (0.3, 0.38), (-1.05, 0.36), (1.15, 0.33)):
        drawing.leaf(0.29, angle, length, 0.055)
    return drawing


def _books(unit: int) -> _Drawing:
    drawing = _Drawing(unit, 1.0)
    drawing.block(1.0, 0.0, 0.36, 0.0, 0.0)
    drawing.block(0.85, 0.36, 0.66, -0.08, 1.0)
    drawing.block(0.76, 0.66, 1.0, 0.1, 0.0)
    return drawing


def _box(unit: int) -> _Drawing:
    drawing = _Drawing(unit, 0.55)
    drawing.block(0.51, 0.0, 0.8, 0.0, 0.0)
    drawing.block(0.55, 0.8, 1.0, 0.0, 1.0)
    return drawing


_ROUND = np.sqrt(0.25 - np.linspace(-0.5, 0.5, 61) ** 2).tolist()
_DRAW: dict[str, Callable[[int], _Drawing]] = {
    "ball": partial(_turned, _ROUND, (0.42, 0.62), False),
    "orange": partial(_turned, _ROUND, (0.997, 2), False),
    "apple": partial(_fruit, [0.16, 0.3, 0.37, 0.42, 0.45, 0.47, 0.47, 0.45, 0.41, 0.32, 0.03]),
    "pear": partial(_fruit, [0.12, 0.26, 0.3, 0.31, 0.28, 0.23, 0.17, 0.14, 0.125, 0.1, 0.02]),
    "bottle": partial(
        _turned, [*[0.135] * 9, 0.12, 0.075, 0.05, 0.046, 0.046, 0.05], (0.18, 0.45), False
    ),
    "vase": partial(
        _turned, [0.14, 0.2, 0.26, 0.295, 0.3, 0.27, 0.19, 0.11, 0.1, 0.16], (0.4, 0.5), True
    ),
    "jar": partial(_turned, [0.3, *[0.36] * 7, 0.33, 0.27, 0.3, 0.3], (0.84, 2), False),
    "bowl": partial(_turned, [0.42, 0.62, 0.8, 0.92, 0.99, 1.02], (0.7, 0.86), True),
    "mug": _mug,
    "plant": _plant,
    "books": _books,
    "box": _box,
}


def _unit(normals: Array) -> Array:
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=0), 1e-6))


@lru_cache(maxsize=len(_DRAW))
def _drawn(name: str, unit: int) -> _Drawing:
    drawing = _DRAW[name](unit)
    drawing.planes[_NORMAL] = _unit(drawing.planes[_NORMAL])
    return drawing


@lru_cache(maxsize=512)
def shape(name: str, height: int) -> Shape:
    """With the thing this many pixels high: reduced from a larger drawing, for smooth edges."""
    drawing = _drawn(name, 128 if height <= 64 else 2 * height)
    size = [max(1, round(side * height / drawing.unit)) for side in drawing.planes.shape[:0:-1]]
    planes = np.array([cv2.resize(p, size, interpolation=cv2.INTER_AREA) for p in drawing.planes])
    cover, normals = planes[_COVER], _unit(planes[_NORMAL])
    accent, open_ = planes[[_ACCENT, _OPEN]] / np.maximum(cover, 1e-6)
    return Shape(cover, normals, accent, open_, drawing.top * height)
