"""Sidecar files that give a RAW editor the white balance, and nothing else."""

from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.color.spaces import XYZ_TO_SRGB
from ccbench.color.temperature import black_body_uv, to_temperature, uv_to_xyz

SIDECARS = ("pp3", "xmp")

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
    kelvins = 1e6 / np.linspace(1e6 / 1500, 1e6 / 25000, 4000)
    loci = np.where(kelvins[:, None] > 4000, _daylight(kelvins), uv_to_xyz(black_body_uv(kelvins)))
    red, green, blue = XYZ_TO_SRGB @ loci.T
    light = XYZ_TO_SRGB @ xyz
    nearest = np.abs(np.arctan2(blue, red) - np.arctan2(light[2], light[0])).argmin()
    share = green[nearest] / np.hypot(red[nearest], blue[nearest])
    return kelvins[nearest], share * np.hypot(light[0], light[2]) / light[1]


def _daylight(kelvins: Array) -> Array:
    """The XYZ of CIE daylight, which is defined from 4000 to 25000 K."""
    warm = np.polyval([-4.6070, 2.9678, 0.09911, 0.244063], 1000 / kelvins)
    cool = np.polyval([-2.0064, 1.9018, 0.24748, 0.237040], 1000 / kelvins)
    x = np.where(kelvins <= 7000, warm, cool)
    y = np.polyval([-3.0, 2.87, -0.275], x)
    return np.stack([x, y, 1 - x - y], axis=-1)
