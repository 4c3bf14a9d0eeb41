"""The patterns of walls, tables and pictures, each as the share of a material in each pixel."""

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.rendering.scene import ASPECT, Surface


def edge(depth: Array, pixel: Array | float) -> Array:
    """How much of a pixel is covered, where its middle lies `depth` inside an outline."""
    return np.minimum(np.maximum(depth / pixel + 0.5, 0), 1)


def bands(turns: Array, duty: float, pixel: Array | float) -> Array:
    """Bands that cover `duty` of each turn. Those thinner than a pixel fade."""
    distance = np.abs(turns - np.rint(turns))
    return np.asarray(edge(duty / 2 - distance, pixel) - edge(-duty / 2 - distance, pixel))


def wall_accent(wall: Surface, x: Array, y: Array, pixel: float) -> Array:
    u, v, step = x / wall.pitch + wall.phase, y / wall.pitch + wall.phase, pixel / wall.pitch
    if wall.pattern == "stripes":
        return bands(u, 0.45, step)
    if wall.pattern == "boards":
        return 1.8 * bands(u, 0.06, step) + 0.25 * np.sin(2.4 * np.floor(u)) ** 2
    if wall.pattern == "tiles":
        return np.maximum(bands(u, 0.06, step), bands(v, 0.06, step))
    if wall.pattern == "bricks":
        joints = bands(u / 1.4 + np.floor(1.7 * v) / 2, 0.05, step / 1.4)
        return np.maximum(joints, bands(1.7 * v, 0.11, 1.7 * step))
    return 0.15 + 0.15 * np.sin(0.9 * u) * np.sin(1.3 * v)


def table_accent(table: Surface, x: Array, y: Array, pixel: float) -> Array:
    """In perspective: the lines that run away from the viewer meet just above the picture."""
    distance = 1 / (y + 0.25) / table.pitch
    u, v = (x - ASPECT / 2) * distance, 3.2 * distance + table.phase
    u_step, v_step = pixel * distance, 3.2 * pixel * table.pitch * distance**2
    if table.pattern == "gingham":
        return (bands(1.4 * u + table.phase, 0.5, 1.4 * u_step) + bands(v, 0.5, v_step)) / 2
    if table.pattern == "runner":
        reach = np.abs(u + 2 * table.phase - 1)
        return edge(1.2 - reach, u_step) - 0.8 * bands(reach / 9 - 0.11, 0.012, u_step / 9)
    plank = np.floor(v / 1.5)
    grain = np.sin(23 * v + 3.5 * np.sin(0.9 * u + 7 * plank) + 1.5 * np.sin(2.3 * u + 5 * v))
    seams = bands(v / 1.5, 0.035, v_step / 1.5)
    return np.asarray(0.4 + 0.3 * np.sin(5 * plank) + 0.2 * grain / (1 + 8 * v_step) + 0.8 * seams)


def landscape(height: int, width: int, phase: float) -> list[Array]:
    """The layers of a framed picture from the bottom up: frame, mount, sky, sun and two hills."""
    y = (np.arange(height, dtype=np.float32)[:, None] + 0.5) / height
    x = (np.arange(width, dtype=np.float32) + 0.5) / height
    pixel = 1 / height
    inside = np.minimum(np.minimum(x, width / height - x), np.minimum(y, 1 - y))
    canvas = edge(inside - 0.14, pixel)
    sun = edge(0.09 - np.hypot(x - 0.65 - 0.3 * np.sin(phase), y - 0.33), pixel)
    far = edge(y - 0.55 - 0.09 * np.sin(7 * x + phase), pixel)
    near = edge(y - 0.7 - 0.06 * np.sin(4 * x - 2 * phase), pixel)
    mount = edge(inside - 0.06, pixel)
    return [np.ones_like(inside), mount, canvas, sun, canvas * far, canvas * near]
