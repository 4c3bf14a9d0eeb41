"""Correlated colour temperature and tint.

Tint is 3000 times the distance from the black-body locus in CIE 1960 (u, v), as raw editors count
it: positive for a greenish light. Daylight (D65) is near 6500 K with a tint of 10.
"""

import numpy as np

from ccbench.color.arrays import Array

KELVIN = (1500.0, 50000.0)
TINT = (-300.0, 300.0)

_TINT_PER_UV = 3000
_MIREDS = np.linspace(1e6 / KELVIN[1], 1e6 / KELVIN[0], 648)


def _black_body_uv(kelvin: Array | float) -> Array:
    """The locus by Krystek's (1985) rational approximation, as (..., 2)."""
    t = np.asarray(kelvin, dtype=np.float64)
    u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t**2) / (
        1 + 8.42420235e-4 * t + 7.08145163e-7 * t**2
    )
    v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t**2) / (
        1 - 2.89741816e-5 * t + 1.61456053e-7 * t**2
    )
    return np.stack([u, v], axis=-1)


def from_temperature(kelvin: float, tint: float) -> Array:
    """The XYZ of a light, with Y at 1."""
    point, _, across = _frame(1e6 / kelvin)
    u, v = point + across * tint / _TINT_PER_UV
    return np.array([1.5 * u / v, 1, (4 - u - 10 * v) / (2 * v)])


def to_temperature(xyz: Array) -> tuple[float, float]:
    """The temperature and tint of a light, held within `KELVIN` and `TINT`."""
    x, y, z = np.maximum(xyz, 1e-9)
    uv = np.array([4 * x, 6 * y]) / (x + 15 * y + 3 * z)
    points, along, _ = _frame(_MIREDS)
    nearest = int(np.linalg.norm(points - uv, axis=1).argmin())
    near = slice(max(nearest - 1, 0), nearest + 2)
    overshoot = np.sum((points[near] - uv) * along[near], axis=1)
    mired = float(np.interp(0, overshoot, _MIREDS[near]))
    point, _, across = _frame(mired)
    return 1e6 / mired, float(np.clip((uv - point) @ across * _TINT_PER_UV, *TINT))


def _frame(mired: Array | float) -> tuple[Array, Array, Array]:
    """A point of the locus, and the unit steps from it towards red and towards green."""
    point = _black_body_uv(1e6 / mired)
    step = _black_body_uv(1e6 / (mired + 0.01)) - point
    along = step / np.linalg.norm(step, axis=-1, keepdims=True)
    return point, along, np.stack([-along[..., 1], along[..., 0]], axis=-1)
