"""Lights, reflectances and a camera, from the measurements that colour-science ships.

Every light and every surface is a measured one, bent by a random smooth curve. So no two scenes
share a light, and no surface is a chart whose colour could be looked up.
"""

import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.spaces import D65

CAMERA = "NikonD5100"
_NANOMETRES = np.arange(400.0, 701.0, 5.0)
_BENDS = np.cos(np.outer([1, 2, 3], np.linspace(0, np.pi, len(_NANOMETRES))))
_LAMPS = ("FL2", "FL4", "FL7", "FL8", "FL10", "FL11", "FL12", "LED-B1", "LED-B3", "LED-B5")
_PLANCK_SECOND_CONSTANT = 1.4388e7  # In nanometre kelvins.


@dataclass(frozen=True, eq=False)
class _Measured:
    sensitivities: Array
    observer: Array
    lights: dict[str, Array]
    daylight_basis: Array
    reflectances: dict[str, Array]


@cache
def _measured() -> _Measured:
    # Importing colour-science would change how NumPy prints, and which warnings show, for good.
    with np.printoptions(), warnings.catch_warnings(action="ignore"):
        import colour

    def sampled(spectrum: Any) -> Array:
        columns = spectrum.values.reshape(len(spectrum.wavelengths), -1).T
        return np.squeeze([np.interp(_NANOMETRES, spectrum.wavelengths, c) for c in columns])

    charts = [colour.SDS_COLOURCHECKERS[name] for name in ("BabelColor Average", "PMC")]
    basis = colour.colorimetry.SDS_BASIS_FUNCTIONS_CIE_ILLUMINANT_D_SERIES
    return _Measured(
        sensitivities=sampled(colour.MSDS_CAMERA_SENSITIVITIES["Nikon 5100 (NPL)"]).T,
        observer=sampled(colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]).T,
        lights={name: sampled(colour.SDS_ILLUMINANTS[name]) for name in (*_LAMPS, "D65")},
        daylight_basis=np.array([sampled(basis[name]) for name in ("S0", "S1", "S2")]),
        reflectances={name.lower(): sampled(chart[name]) for chart in charts for name in chart},
    )


def bent(spectrum: Array, amount: float, rng: np.random.Generator) -> Array:
    return np.asarray(spectrum * np.exp(rng.standard_normal(len(_BENDS)) * amount @ _BENDS))


def reflectance(name: str) -> Array:
    """A patch of the ColorChecker or of the chart of preferred memory colours."""
    return _measured().reflectances[name]


def incandescent(kelvin: float) -> Array:
    radiance = _NANOMETRES**-5 / np.expm1(_PLANCK_SECOND_CONSTANT / (_NANOMETRES * kelvin))
    return np.asarray(radiance / radiance.mean())


def daylight(blueness: float) -> Array:
    """From the CIE's basis for daylight: about 4,500 K at 0, and 10,000 K at 1."""
    weights = [1, -1.36 + 2.36 * blueness, 0.9 - 5.6 * blueness + 4.33 * blueness**2]
    power = weights @ _measured().daylight_basis
    return np.asarray(power / power.mean())


def random_light(rng: np.random.Generator, outdoors: float = 0.45) -> Array:
    """Daylight with this probability, else a lamp; with some of another, off coloured walls."""

    def source() -> Array:
        if rng.random() < outdoors:
            return daylight(rng.random())
        if rng.random() < 0.45:
            return incandescent(rng.uniform(2600, 4200))
        power = _measured().lights[_LAMPS[rng.integers(len(_LAMPS))]]
        return np.asarray(power / power.mean())

    return bent(source() + rng.uniform(0, 0.3) * source(), 0.035, rng)


def response(light: Array) -> Array:
    """The matrix from a reflectance to camera RGB under this light, with white's green at 1."""
    weighted = light[:, None] * _measured().sensitivities
    return np.asarray(weighted / weighted[:, 1].sum())


@cache
def camera_matrix() -> Array:
    """From XYZ to the camera's RGB: fitted on the charts in daylight, and exact for white."""
    measured = _measured()
    light, charts = measured.lights["D65"], np.array(list(measured.reflectances.values()))
    xyz = (charts * light) @ measured.observer / (light @ measured.observer[:, 1])
    matrix = np.linalg.lstsq(xyz, charts @ response(light), rcond=None)[0].T
    return np.asarray(matrix * (response(light).sum(axis=0) / (matrix @ D65))[:, None])
