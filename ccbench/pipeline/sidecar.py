"""Saves a correction as a RAW editor's sidecar."""

from pathlib import Path

import numpy as np

from ccbench.errors import UserError
from ccbench.imaging.sidecars import sidecar_name, sidecar_text
from ccbench.pipeline.controls import overall_light
from ccbench.pipeline.correction import Correction


def write_sidecar(raw: Path, correction: Correction, kind: str, folder: Path) -> Path:
    """Writes a new "pp3" or "xmp" file for a RAW file into a folder. It never replaces one."""
    matrix = correction.encoding.matrix
    if matrix is None:
        raise UserError(
            f"{raw.name}: a sidecar needs a RAW file with a colour matrix, which gives its light "
            "a temperature. Correct this one to an image instead."
        )
    path = folder / sidecar_name(raw, kind)
    text = sidecar_text(np.linalg.solve(matrix, overall_light(correction.applied)), kind)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise UserError(
            f"{path} exists and may hold edits, so it is left alone. Move it to get a new one."
        ) from error
    return path
