"""PPM, PGM and PFM, which some data sets use. They are read, and not written."""

import re
from pathlib import Path

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.limits import check_size
from ccbench.imaging.photo import Metadata


def read(path: Path) -> tuple[Array, Metadata]:
    with path.open("rb") as file:
        _, width, height, *_ = re.sub(rb"#.*", b"", file.read(4096)).split()
    check_size(int(width), int(height))
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise EOFError("it ends before the picture does")
    rgb = np.ascontiguousarray(np.atleast_3d(pixels)[..., ::-1])
    return rgb, Metadata("netpbm", bits=8 * pixels.itemsize, lossless=True)
