"""ICC profiles: what one means, and making one for a file that names its colours in another way."""

import logging
import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import imagecodecs
import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.encoding import CURVE_STEPS, LUMINANCE, SRGB, Encoding
from ccbench.imaging.hdr import HLG, PQ
from ccbench.imaging.photo import Metadata

logger = logging.getLogger(__name__)

_RELATIVE_COLORIMETRIC = 1
_BLACK_POINT_COMPENSATION = 0x2000

# The chromaticities of white, red, green and blue, and the curves, by their codes in ITU-T H.273.
SRGB_PRIMARIES = (0.3127, 0.3290, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060)
_PRIMARIES = {
    9: (0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.3140, 0.3510, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
    12: (0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}


def named_profile(name: str) -> bytes:
    """The profile of "srgb" or "adobergb"."""
    return _undated(imagecodecs.cms_profile(name))


def make_profile(primaries: Sequence[float], gamma: float | None) -> bytes:
    """From the x and y of white, red, green and blue. Without a gamma, it has sRGB's curve."""
    curve = SRGB.decode(np.linspace(0, 1, 1024)).astype(np.float32) if gamma is None else None
    profile = imagecodecs.cms_profile(
        "rgb",
        whitepoint=primaries[:2],
        primaries=primaries[2:],
        transferfunction=curve,
        gamma=gamma,
    )
    return _undated(profile)


def grey_profile(gamma: float) -> bytes:
    return _undated(imagecodecs.cms_profile("gray", whitepoint=SRGB_PRIMARIES[:2], gamma=gamma))


def with_codes(metadata: Metadata, primaries: int, transfer: int) -> Metadata:
    """With the profile for H.273 codes, as HEIC, AVIF and PNG give them. sRGB needs none."""
    plain = primaries not in _PRIMARIES and transfer not in _GAMMAS
    points = _PRIMARIES.get(primaries, SRGB_PRIMARIES)
    icc = b"" if plain else make_profile(points, _GAMMAS.get(transfer))
    return replace(metadata, icc=icc, hdr=transfer if transfer in (PQ, HLG) else None)


def profile_space(icc: bytes) -> str:
    """The kind of values that a profile describes, such as "RGB", "GRAY" or "CMYK"."""
    return icc[16:20].decode("latin-1").strip()


@lru_cache(maxsize=16)
def profile_encoding(icc: bytes) -> Encoding:
    """The curve and the primaries of a profile, measured by sending colours through it."""
    with suppress(imagecodecs.CmsError), np.errstate(all="ignore"):
        if profile_space(icc) == "GRAY":
            return Encoding("photo", _curve(_to_linear_srgb(CURVE_STEPS[:, None], icc, "gray")))
        if profile_space(icc) == "RGB":
            greys = _to_linear_srgb(np.repeat(CURVE_STEPS[:, None], 3, axis=1), icc, "rgb")
            primaries = (_to_linear_srgb(np.eye(3), icc, "rgb") - greys[0]).T
            to_srgb = primaries / primaries.sum(axis=1, keepdims=True)
            if np.isfinite(to_srgb).all() and np.linalg.cond(to_srgb) < 100:
                return Encoding("photo", _curve(greys), to_srgb)
    logger.warning("A colour profile does not fit its photo, which is taken to be sRGB.")
    return SRGB


def cmyk_to_srgb(inks: Array, icc: bytes) -> Array:
    """Inks, with 0 for bare paper, as sRGB of the same dtype."""
    if profile_space(icc) == "CMYK":
        return _transform(inks, icc, "cmyk", named_profile("srgb"), _BLACK_POINT_COMPENSATION)
    paper = ~inks
    left = paper[..., 3:] / np.float32(np.iinfo(inks.dtype).max)
    return np.asarray(np.rint(paper[..., :3] * left), dtype=inks.dtype)


def _undated(profile: bytes) -> bytes:
    """With a fixed time of making, so that the same correction gives the same file."""
    return profile[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + profile[36:]


def _to_linear_srgb(colors: Array, icc: bytes, space: str) -> Array:
    row = colors.astype(np.float32)[None]
    linear = _transform(row, icc, space, make_profile(SRGB_PRIMARIES, 1.0), 0)
    return linear.reshape(-1, 3).astype(np.float64)


def _transform(pixels: Array, icc: bytes, space: str, target: bytes, flags: int) -> Array:
    return np.asarray(
        imagecodecs.cms_transform(
            np.ascontiguousarray(pixels),
            icc,
            target,
            colorspace=space,
            outcolorspace="rgb",
            intent=_RELATIVE_COLORIMETRIC,
            flags=flags,
        )
    )


def _curve(greys: Array) -> Array:
    """The luminance of a grey ramp, made to rise at every step so that it has an inverse."""
    rising = np.maximum.accumulate(greys @ LUMINANCE) + 1e-6 * CURVE_STEPS
    return np.asarray((rising - rising[0]) / (rising[-1] - rising[0]))
