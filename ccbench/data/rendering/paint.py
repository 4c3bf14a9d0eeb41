"""The light that a still life sends to the camera: shading, cast shadows and highlights.

Pictures are 3 x H x W here, which NumPy works through several times faster than H x W x 3.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.rendering import patterns
from ccbench.data.rendering.scene import ASPECT, Picture, Scene, Surface, Thing
from ccbench.data.rendering.shapes import TILT, Shape, shape

_VIEW = np.array([0, TILT, 1]) / np.hypot(TILT, 1)
_SHININESS = 60
_SHADOW_ROWS = 200

Seen = Callable[[Array | None], Array]
"""From a reflectance to its colour as 3 x 1 x 1; from None to the colour of the light itself."""


@dataclass(frozen=True)
class Lamp:
    """Where a light comes from.

    Attributes:
        side: how far to the right it stands, and `front` how far forward, for a height of 1.
        scattered: the share of it that comes from all round, and so fills the shadows.
        panes: it falls through a window, whose bars show on the wall.
    """

    side: float
    front: float
    scattered: float
    panes: bool

    @property
    def direction(self) -> Array:
        direction = np.array([self.side, 1, self.front])
        return np.asarray(direction / np.sqrt(direction @ direction))


def random_lamp(rng: np.random.Generator) -> Lamp:
    side = rng.uniform(0.5, 1.3) * (1 if rng.random() < 0.5 else -1)
    return Lamp(side, rng.uniform(0.8, 1.5), rng.uniform(0.18, 0.38), rng.random() < 0.4)


def paint(scene: Scene, lamp: Lamp, seen: Seen, height: int) -> Array:
    """The scene under one lamp, `height` pixels high."""
    y = (np.arange(height, dtype=np.float32)[:, None] + 0.5) / height
    x = (np.arange(round(ASPECT * height), dtype=np.float32) + 0.5) / height
    canvas = _room(scene, seen, x, y) * _room_light(scene, lamp, x, y)
    bounce = (seen(scene.table.body) + seen(scene.table.accent)) / (2 * seen(None))
    for thing in scene.things:
        form = shape(thing.shape, round(thing.height * height))
        colours = _shaded(thing, form, lamp, seen, bounce)
        _lay(canvas, colours, form.cover, *_corner(thing, form, height))
    return canvas


def _room(scene: Scene, seen: Seen, x: Array, y: Array) -> Array:
    height, pixel, edge = len(y), 1 / len(y), round(scene.horizon * len(y))
    canvas = np.empty((3, height, len(x)), np.float32)
    wall = patterns.wall_accent(scene.wall, x, y[:edge], pixel)
    table = patterns.table_accent(scene.table, x, y[edge:], pixel)
    canvas[:, :edge] = _mixed(scene.wall, seen, wall)
    canvas[:, edge:] = _mixed(scene.table, seen, table)
    if scene.picture:
        _hang(canvas, scene.picture, seen)
    return np.maximum(canvas, 0, out=canvas)


def _mixed(surface: Surface | Thing, seen: Seen, accent: Array) -> Array:
    body = seen(surface.body)
    return np.asarray(body + (seen(surface.accent) - body) * accent)


def _hang(canvas: Array, picture: Picture, seen: Seen) -> None:
    rows = canvas.shape[1]
    top, left, height = (round(part * rows) for part in (picture.y, picture.x, picture.height))
    layers = patterns.landscape(height, round(1.3 * height), 50 * picture.x)
    for cover, reflectance in zip(layers, picture.reflectances, strict=True):
        area = canvas[:, top : top + height, left : left + cover.shape[1]]
        area += (seen(reflectance) - area) * cover


def _room_light(scene: Scene, lamp: Lamp, x: Array, y: Array) -> Array:
    """How brightly each point of the wall and the table is lit."""
    _, up, forward = lamp.direction.tolist()
    on_table = np.arange(len(y))[:, None] >= round(scene.horizon * len(y))
    direct = np.where(on_table, np.float32(up), np.float32(forward))
    direct = direct * (1 + 0.4 * lamp.side * (x - ASPECT / 2))
    if lamp.panes:
        slant = patterns.bands(1.9 * (y + 0.3 * lamp.side * x) + lamp.front, 0.14, 0.12)
        bars = np.maximum(patterns.bands(1.6 * x + 3 * lamp.front, 0.12, 0.1), slant)
        direct *= np.where(on_table, 1, 1.15 - 0.75 * bars)
    cast, contact = _shadows(scene, lamp, len(y))
    corner = 1 - 0.45 * np.exp(-np.abs(y - scene.horizon) / 0.05)
    scattered = lamp.scattered * corner * (1 - 0.8 * contact)
    return np.asarray((1 - lamp.scattered) * direct * (1 - np.maximum(cast, contact)) + scattered)


def _shadows(scene: Scene, lamp: Lamp, height: int) -> list[Array]:
    """The shadows that things cast, and the dark where they touch the table. Both are soft."""
    rows = min(height, _SHADOW_ROWS)
    cast, contact = np.zeros((2, rows, round(ASPECT * rows)), np.float32)
    horizon, back = round(scene.horizon * rows), TILT * lamp.front
    for thing in scene.things:
        form = shape(thing.shape, round(thing.height * rows))
        foot, left = thing.y * rows, thing.x * rows - form.cover.shape[1] / 2
        # An outline leans along the table until it meets the wall, and stands upright from there.
        reach = (foot - horizon) / back
        flat = [[1, lamp.side, left - lamp.side * form.foot], [0, back, foot - back * form.foot]]
        upright = [[1, 0, left - lamp.side * reach], [0, 1, horizon + reach - form.foot]]
        for part, warp in ((slice(horizon, None), flat), (slice(horizon), upright)):
            if part.start or reach < form.foot:
                shadow = cv2.warpAffine(form.cover, np.array(warp), cast.shape[::-1])
                np.maximum(cast[part], shadow[part], out=cast[part])
        radius = 0.5 * float(form.cover[round(0.88 * form.foot)].sum()) + 0.01 * rows
        centre = round(thing.x * rows - 0.25 * lamp.side * radius), round(foot - 0.5)
        cv2.ellipse(contact, centre, (round(radius), round(TILT * radius)), 0, 0, 360, (1,), -1)
    soft = (cv2.GaussianBlur(dark, (0, 0), 0.011 * rows) for dark in (cast, contact))
    return [cv2.resize(dark, (round(ASPECT * height), height)) for dark in soft]


def _shaded(thing: Thing, form: Shape, lamp: Lamp, seen: Seen, bounce: Array) -> Array:
    direction = lamp.direction
    halfway = (direction + _VIEW) / np.linalg.norm(direction + _VIEW)
    aims = np.array([direction, halfway], np.float32)
    facing, mirroring = np.maximum(aims @ form.normals.reshape(3, -1), 0).reshape(
        2, *form.cover.shape
    )
    up = form.normals[1]
    strength = (1 - lamp.scattered) * (1 + 0.4 * lamp.side * (thing.x - ASPECT / 2))
    lit = (strength * facing + lamp.scattered * (0.75 + 0.25 * up)) * form.open
    colours = _mixed(thing, seen, form.accent) * (lit + bounce * (0.12 - 0.12 * up))
    if thing.gloss:
        highlight = np.exp(np.maximum(_SHININESS * (mirroring - 1), -20)) * form.open
        colours += seen(None) * (thing.gloss * strength * highlight)
    return np.asarray(colours)


def _corner(thing: Thing, form: Shape, height: int) -> tuple[int, int]:
    return round(thing.y * height - form.foot), round(thing.x * height - form.cover.shape[1] / 2)


def _lay(canvas: Array, colours: Array, cover: Array, top: int, left: int) -> None:
    """Lay a thing over the canvas, whose edges may cut it."""
    area = canvas[:, max(top, 0) : top + cover.shape[0], max(left, 0) : left + cover.shape[1]]
    rows = slice(max(-top, 0), max(-top, 0) + area.shape[1])
    columns = slice(max(-left, 0), max(-left, 0) + area.shape[2])
    area += (colours[:, rows, columns] - area) * cover[rows, columns]
