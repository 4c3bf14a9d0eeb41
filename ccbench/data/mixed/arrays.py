"""The maps and masks that lie beside a pixel-wise data set's images."""

from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables import limits
from ccbench.tables.arrays import decode_array


def read_array(path: Path) -> Array:
    limits.check(str(path), path.stat().st_size, limits.MAX_MAP_BYTES, "bytes")
    return decode_array(str(path), path.read_bytes())


def read_mask(path: Path, size: tuple[int, ...]) -> Array:
    """True where the file is not zero."""
    stored = np.atleast_3d(read_array(path))
    if stored.ndim != 3 or stored.shape[:2] != size or not stored.size:
        raise UserError(
            f"{path}: the mask has the shape {stored.shape}. Give it the height and width of its "
            f"image, {size}."
        )
    colour_channels = 1 if stored.shape[2] < 3 else 3
    return np.asarray(stored[..., :colour_channels].any(axis=-1))
