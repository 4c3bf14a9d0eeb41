"""One exposure of a random still life under a random light."""

import hmac
from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.rendering import spectra
from ccbench.data.rendering.paint import Seen, paint, random_lamp
from ccbench.data.rendering.scene import compose

_AMBIGUOUS_SHARE = 0.3
_BITS = 12
_READ_NOISE_ELECTRONS = 3.0


@dataclass(frozen=True, eq=False)
class Shot:
    """`counts` is H x W x 3 linear uint16 camera RGB. `light` is the truth, and sums to 1."""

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
    rng = stream(seed, f"scene {id_}")
    ambiguous = rng.random() < _AMBIGUOUS_SHARE
    scene = compose(rng, ambiguous)
    if light is None:
        light = spectra.random_light(stream(seed, f"light {id_}"))
    seen = _seen_under(light)
    white = seen(None).ravel().astype(np.float64)
    counts = _exposed(paint(scene, random_lamp(rng), seen, height), rng)
    return Shot(counts, white / white.sum(), ambiguous)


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
