"""Sidecar files that give a RAW editor the white balance, and nothing else."""

from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.spaces import XYZ_TO_SRGB
from ccbench.color.temperature import to_temperature

SIDECARS = ("pp3", "xmp")

# Kelvin, and the x and y that RawTherapee 5.9 then turns white: measured by developing a grey DNG,
# with the first row extrapolated. It changes from a black body to daylight above 4000 K.
_RAWTHERAPEE_WHITES = np.array(
    [
        (2000, 0.5294, 0.4081),
        (2300, 0.4987, 0.4091),
        (2600, 0.4708, 0.4056),
        (3000, 0.4389, 0.3969),
        (3500, 0.4065, 0.3835),
        (4000, 0.3810, 0.3697),
        (4001, 0.3831, 0.3783),
        (4500, 0.3627, 0.3655),
        (5000, 0.3461, 0.3535),
        (5700, 0.3280, 0.3389),
        (6500, 0.3125, 0.3251),
        (8000, 0.2931, 0.3063),
        (10000, 0.2777, 0.2902),
        (15000, 0.2599, 0.2701),
        (25000, 0.2480, 0.2561),
    ]
)
_PP3 = """\
[Version]
AppVersion=5.9
Version=349

[White Balance]
Enabled=true
Setting=Custom
Temperature={kelvin:.0f}
Green={green:.4f}
Equal=1
TemperatureBias=0
"""
_XMP = """\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""
    xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
    crs:WhiteBalance="Custom"
    crs:Temperature="{kelvin:.0f}"
    crs:Tint="{tint:+.0f}"
    crs:HasSettings="True"/>
 </rdf:RDF>
</x:xmpmeta>
"""


def sidecar_name(raw: Path, kind: str) -> str:
    """RawTherapee adds to the whole name; Camera Raw and Lightroom replace its suffix."""
    return f"{raw.name}.pp3" if kind == "pp3" else f"{raw.stem}.xmp"


def sidecar_text(xyz: Array, kind: str) -> str:
    """The settings for a light, within the editor's ranges."""
    if kind == "pp3":
        kelvin, green = _rawtherapee_settings(xyz)
        return _PP3.format(kelvin=kelvin, green=np.clip(green, 0.02, 10))
    kelvin, tint = to_temperature(xyz)
    return _XMP.format(kelvin=np.clip(kelvin, 2000, 50000), tint=np.clip(tint, -150, 150))


def _rawtherapee_settings(xyz: Array) -> tuple[float, float]:
    """There, temperature sets a white's blue against its red in sRGB, and green scales the rest."""
    known = _RAWTHERAPEE_WHITES
    kelvins = np.arange(known[0, 0], known[-1, 0] + 1)
    x, y = (np.interp(-1 / kelvins, -1 / known[:, 0], known[:, column]) for column in (1, 2))
    red, green, blue = XYZ_TO_SRGB @ np.stack([x, y, 1 - x - y])
    light = XYZ_TO_SRGB @ xyz
    nearest = np.abs(np.arctan2(blue, red) - np.arctan2(light[2], light[0])).argmin()
    share = green[nearest] / np.hypot(red[nearest], blue[nearest])
    return kelvins[nearest], share * np.hypot(light[0], light[2]) / light[1]
