"""From a file to its pixels."""

from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.imaging.limits import check_size


def read_pixels(path: Path) -> Array:
    """The stored values of an image as H x W x 3 RGB, in the file's own dtype and orientation."""
    try:
        with PIL.Image.open(path) as header:
            check_size(path, *header.size)
    except PIL.UnidentifiedImageError:
        pass
    pixels = cv2.imdecode(
        np.fromfile(path, np.uint8),
        cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION,
    )
    if pixels is None:
        raise UserError(f"{path.name}: not an image, or a damaged one. Copy it again.")
    return pixels
