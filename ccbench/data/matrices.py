"""LibRaw's XYZ-to-camera matrices for the cameras of the published data sets."""

from collections.abc import Iterable

import numpy as np

from ccbench.color.arrays import Array

_TEN_THOUSANDTHS = {
    "Canon1D": (6806, -179, -1020, -8097, 16415, 1687, -3267, 4236, 7690),
    "Canon1DsMkIII": (5859, -211, -930, -8255, 16017, 2353, -1732, 1887, 7448),
    "Canon550D": (6941, -1164, -857, -3825, 11597, 2534, -416, 1540, 6039),
    "Canon5D": (6347, -479, -972, -8297, 15954, 2480, -1968, 2131, 7649),
    "Canon5DSR": (6250, -711, -808, -5153, 12794, 2636, -1249, 2198, 5610),
    "Canon600D": (6461, -907, -882, -4300, 12184, 2378, -819, 1944, 5931),
    "FujifilmXM1": (10413, -3996, -993, -3721, 11640, 2361, -733, 1540, 6011),
    "NikonD5200": (8322, -3112, -1047, -6367, 14342, 2179, -988, 1638, 6394),
    "NikonD810": (9369, -3195, -791, -4488, 12430, 2301, -893, 1796, 6872),
    "OlympusEPL6": (8380, -2630, -639, -2887, 10725, 2496, -627, 1427, 5438),
    "PanasonicGX1": (6763, -1919, -863, -3868, 11515, 2684, -1216, 2387, 5879),
    "SamsungNX2000": (7557, -2522, -739, -4679, 12949, 1894, -840, 1777, 5311),
    "SonyA57": (5991, -1456, -455, -4764, 12135, 2980, -707, 1425, 6701),
}


def matrices_of(cameras: Iterable[str]) -> dict[str, Array]:
    """Of those cameras that have one."""
    known = sorted(set(cameras) & _TEN_THOUSANDTHS.keys())
    return {name: np.reshape(_TEN_THOUSANDTHS[name], (3, 3)) / 10_000 for name in known}
