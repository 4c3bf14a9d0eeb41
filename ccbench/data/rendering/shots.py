"""One exposure of a random still life under a random light."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.rendering import spectra
from ccbench.data.rendering.paint import Seen, paint, random_lamp
from ccbench.data.rendering.scene import ASPECT, Scene, compose

_AMBIGUOUS_SHARE = 0.3
_BITS = 12
_READ_NOISE_ELECTRONS = 3.0


@dataclass(frozen=True, eq=False)
class Shot:
    """`counts` is H x W x 3 linear uint16 camera RGB. `light`, one RGB or a map, sums to 1."""

    counts: Array
    light: Array
    ambiguous: bool


def stream(seed: str, purpose: str) -> np.random.Generator:
    """Random numbers for one purpose.

    NumPy's generator can be predicted from its output. Behind a keyed hash, all that is learnt of
    one stream (from a training label, or from an image) tells nothing of the seed or of another.
    """
    digest = hmac.digest(seed.encode(), purpose.encode(), "sha256")
    return np.random.default_rng(int.from_bytes(digest))


def shoot(seed: str, id_: str, height: int, light: Array | None = None) -> Shot:
    """The scene of this id, under its own random light unless a spectrum is given."""
    rng, scene, ambiguous = _staged(seed, id_)
    if light is None:
        light = spectra.random_light(stream(seed, f"light {id_}"))
    seen = _seen_under(light)
    white = seen(None).ravel().astype(np.float64)
    counts = _exposed(paint(scene, random_lamp(rng), seen, height), rng)
    return Shot(counts, white / white.sum(), ambiguous)


def shoot_mixed(seed: str, id_: str, height: int, lights: Sequence[Array] = ()) -> Shot:
    """The scene between a window and a lamp, each of which fades towards the other's side."""
    rng, scene, ambiguous = _staged(seed, id_)
    secret = stream(seed, f"light {id_}")
    lights = lights or [spectra.random_light(secret, outdoors) for outdoors in (1, 0)]
    window = random_lamp(rng)
    lamp = replace(random_lamp(rng), side=-window.side * rng.uniform(0.7, 1.3), panes=False)
    share = _window_share(window.side, height, rng)
    radiance, light_map = np.zeros((2, 3, *share.shape), np.float32)
    for source, light, reach in zip((window, lamp), lights, (share, 1 - share), strict=True):
        seen = _seen_under(light)
        radiance += reach * paint(scene, source, seen, height)
        light_map += reach * seen(None) * paint(scene, source, _all_white, height)
    truth = np.stack(light_map / light_map.sum(axis=0), axis=-1)
    return Shot(_exposed(radiance, rng), truth, ambiguous)


def _staged(seed: str, id_: str) -> tuple[np.random.Generator, Scene, bool]:
    rng = stream(seed, f"scene {id_}")
    ambiguous = rng.random() < _AMBIGUOUS_SHARE
    return rng, compose(rng, ambiguous), ambiguous


def _window_share(side: float, height: int, rng: np.random.Generator) -> Array:
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : round(ASPECT * height) * 1j]
    steepness, slant, offset = rng.uniform((0.8, -0.5, -0.4), (2.5, 0.5, 0.4))
    towards = np.sign(side) * x + slant * y + offset
    return np.asarray(0.5 + 0.45 * np.tanh(steepness * towards), np.float32)


def _all_white(_: Array | None) -> Array:
    """With this for every surface, a picture shows how much light falls on each point."""
    return np.ones((3, 1, 1), np.float32)


def _seen_under(light: Array) -> Seen:
    response = spectra.response(light)
    white = response.sum(axis=0)

    def seen(reflectance: Array | None) -> Array:
        colour = white if reflectance is None else reflectance @ response
        return np.asarray(colour, np.float32).reshape(3, 1, 1)

    return seen


def _exposed(radiance: Array, rng: np.random.Generator) -> Array:
    """With photon and read noise. The exposure follows the picture, and never the light."""
    full_well = float(np.exp(rng.uniform(np.log(4_000), np.log(40_000))))
    electrons = radiance * np.float32(rng.uniform(0.7, 0.95) * full_well / radiance.max())
    noise = rng.standard_normal(electrons.shape, np.float32)
    electrons += noise * np.sqrt(np.maximum(electrons, 0) + _READ_NOISE_ELECTRONS**2)
    counts = np.clip(electrons * (2**_BITS / full_well) + 0.5, 1, 2**_BITS - 1).astype(np.uint16)
    return np.stack(counts << (16 - _BITS), axis=-1)
