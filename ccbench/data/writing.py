"""Writing a data set folder."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.cameras import write_cameras
from ccbench.tables.truth import Truth, write_truth
from ccbench.tables.wording import quoted

logger = logging.getLogger(__name__)

_WHITE = 65535


def png_of(pixels: Array) -> bytes:
    """Linear pixels in 16 bits, scaled to their own maximum, and with no metadata."""
    import cv2

    counts = np.rint(pixels * (_WHITE / (float(pixels.max()) or 1.0))).astype(np.uint16)
    return cv2.imencode(".png", counts[..., ::-1])[1].tobytes()


def file_for(folder: Path, id_: str, suffix: str) -> Path:
    """Where an id's file goes. The folder is made."""
    path = (folder / f"{id_}{suffix}").resolve()
    if not path.is_relative_to(folder.resolve()):
        raise UserError(f"The id {quoted(id_)} cannot name a file. Rename the image.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_tables(folder: Path, truth: Truth | None, matrices: Mapping[str, Array]) -> None:
    """gt.csv and cameras.csv, where there is something to put in them."""
    if truth is not None:
        (folder / "gt.csv").write_text(write_truth(truth), encoding="utf-8", newline="")
    named = {name: matrix for name, matrix in matrices.items() if name}
    cameras = set() if truth is None else set(truth.columns.get("camera", ()))
    if len(named) == 1 and "" not in matrices and cameras - named.keys():
        logger.warning("Only one camera has a matrix, which would pass for all: it is left out.")
    elif matrices:
        text = write_cameras(named or {"camera": matrices[""]})
        (folder / "cameras.csv").write_text(text, encoding="utf-8", newline="")
