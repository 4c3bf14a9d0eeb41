"""What stands where in a still life, and what it is made of. The light plays no part in it.

Lengths are shares of the picture's height, from its top left corner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.rendering.spectra import bent, reflectance

ASPECT = 1.5
_T = TypeVar("_T")

_PAINTS = (
    *("blue sky", "blue flower", "bluish green", "orange", "purplish blue", "moderate red"),
    *("purple", "yellow green", "orange yellow", "blue", "green", "red", "yellow", "magenta"),
    *("cyan", "lavender", "smurf", "carrot", "light skin", "foliage"),
)
_NEUTRALS = ("white", "gray-80", "gray-70", "gray-50")
_WOODS = ("dark skin", "south asian", "african", "oriental", "caucasian")
_LEAVES = ("foliage", "summer grass", "green")
_FRUIT = {
    "orange": ("orange", "carrot", "orange yellow"),
    "apple": ("red", "unitary red", "green apple"),
    "pear": ("banana", "green apple", "yellow green"),
}
# The usual height of each thing, and its width over that height.
_BACK_ROW = {"bottle": (0.54, 0.3), "vase": (0.44, 0.6), "plant": (0.54, 0.6)} | {
    "jar": (0.3, 0.75),
    "box": (0.27, 1.1),
    "books": (0.19, 2.0),
}
_FRONT_ROW = {"orange": (0.16, 1.0), "apple": (0.19, 0.95), "pear": (0.26, 0.65)} | {
    "mug": (0.19, 1.3),
    "bowl": (0.14, 2.0),
    "ball": (0.18, 1.0),
}


@dataclass(frozen=True, eq=False)
class Thing:
    """It stands at (x, y). `body` and `accent` are reflectances."""

    shape: str
    x: float
    y: float
    height: float
    body: Array
    accent: Array
    gloss: float


@dataclass(frozen=True, eq=False)
class Surface:
    """A wall or a table: two reflectances in a pattern that repeats every `pitch`."""

    pattern: str
    pitch: float
    phase: float
    body: Array
    accent: Array


@dataclass(frozen=True, eq=False)
class Picture:
    """A framed landscape on the wall. Its reflectances are frame, mount, sky, sun and two hills."""

    x: float
    y: float
    height: float
    reflectances: Sequence[Array]


@dataclass(frozen=True, eq=False)
class Scene:
    """`things` are in order from the back. `horizon` is where the table meets the wall."""

    horizon: float
    wall: Surface
    table: Surface
    picture: Picture | None
    things: Sequence[Thing]


def _pick(options: Sequence[_T], rng: np.random.Generator) -> _T:
    return options[int(rng.random() * len(options))]


@dataclass(frozen=True, eq=False)
class _Palette:
    """With a `theme`, all surfaces lean to one hue, which could as well be the light's."""

    rng: np.random.Generator
    theme: Array | None

    def of(self, names: Sequence[str], strength: float = 1.0) -> Array:
        """One of these pigments, thinned with white as `strength` falls."""
        spectrum = reflectance(_pick(names, self.rng)) ** strength
        if self.theme is not None:
            spectrum = np.sqrt(spectrum * spectrum.mean()) * self.theme
        return np.minimum(bent(0.9 * spectrum, 0.05, self.rng), 0.95)

    def glaze(self) -> Array:
        if self.rng.random() < 0.25:
            return self.of(_NEUTRALS)
        return self.of(_PAINTS, self.rng.uniform(0.6, 1.1))


def compose(rng: np.random.Generator, ambiguous: bool) -> Scene:
    """A random still life. An ambiguous one has few things, little gloss and one ruling hue."""
    theme = reflectance(_pick(_PAINTS, rng)) ** rng.uniform(0.15, 0.4)
    palette = _Palette(rng, theme / theme.max() if ambiguous else None)
    horizon = rng.uniform(0.52, 0.64)
    room = 0.45 if ambiguous else 0.1
    things = [
        *_row(palette, _BACK_ROW, horizon + 0.1, room),
        *_row(palette, _FRONT_ROW, 0.87, 1.5 * room + 0.1),
    ]
    picture = _picture(palette) if rng.random() < (0.2 if ambiguous else 0.55) else None
    things.sort(key=lambda thing: thing.y)
    return Scene(horizon, _wall(palette), _table(palette), picture, things)


def _row(
    palette: _Palette, sizes: dict[str, tuple[float, float]], y: float, room: float
) -> list[Thing]:
    """Different things from left to right, up to `room` apart, for as long as they fit."""
    rng, things = palette.rng, []
    edge = rng.uniform(0.02, 0.2)
    for name in rng.permutation(list(sizes)).tolist():
        height = sizes[name][0] * rng.uniform(0.8, 1.15)
        width, left = sizes[name][1] * height, edge + room * rng.random()
        if left + width < ASPECT:
            place = (left + width / 2, y + rng.uniform(-0.04, 0.06), height)
            things.append(Thing(name, *place, *_materials(palette, name)))
            edge = left + width
    return things


def _materials(palette: _Palette, name: str) -> tuple[Array, Array, float]:
    gloss = palette.rng.uniform(0.1, 0.9) * (1 if palette.theme is None else 0.1)
    if name in _FRUIT:
        return palette.of(_FRUIT[name]), palette.of(_LEAVES), 0.4 * gloss
    if name == "plant":
        return palette.glaze(), palette.of(_LEAVES), 0.15 * gloss
    return palette.glaze(), palette.glaze(), 0.0 if name in ("books", "box") else gloss


def _wall(palette: _Palette) -> Surface:
    rng = palette.rng
    paint = palette.of(_PAINTS, rng.uniform(0.03, 0.33)) * rng.uniform(0.45, 0.8)
    pattern = _pick(("plaster", "plaster", "stripes", "tiles", "bricks", "boards"), rng)
    accent = 0.6 * palette.of(_NEUTRALS) if pattern in ("tiles", "bricks") else 0.72 * paint
    return Surface(pattern, rng.uniform(0.11, 0.19), rng.random(), paint, accent)


def _table(palette: _Palette) -> Surface:
    rng = palette.rng
    pattern = _pick(("wood", "wood", "gingham", "runner"), rng)
    if pattern == "wood":
        body = palette.of(_WOODS, rng.uniform(0.7, 1.1))
        accent = body**1.35
    else:
        body, accent = 0.7 * palette.of(_NEUTRALS), 0.8 * palette.of(_PAINTS, rng.uniform(0.5, 1))
    return Surface(pattern, rng.uniform(0.2, 0.3), rng.random(), body, accent)


def _picture(palette: _Palette) -> Picture:
    parts = (_WOODS, ("white",), ("blue sky", "smurf", "pork"), ("yellow",), _PAINTS, _LEAVES)
    x, y, height = palette.rng.uniform((0.05, 0.04, 0.22), (1.0, 0.12, 0.32)).tolist()
    return Picture(x, y, height, [palette.of(names, 0.8) for names in parts])
