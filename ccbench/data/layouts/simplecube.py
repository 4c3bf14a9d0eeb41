"""SimpleCube++: train/ and test/, each with PNG/ and gt.csv; or one of those two alone."""

from pathlib import Path

import numpy as np

from ccbench.data.catalogue import CATALOGUE
from ccbench.data.cube import cube_plus_plus
from ccbench.data.dataset import Dataset
from ccbench.data.files import child
from ccbench.data.labels import joined
from ccbench.tables.truth import read_truth

_SPLITS = ("train", "test")


def open_layout(path: Path) -> Dataset | None:
    if path.is_file() and path.name.lower() == "gt.csv":
        path = path.parent
    folder = child(path, "SimpleCube++") or path
    publication = CATALOGUE["simplecube"]
    if file := _truth_file(folder):
        name = folder.resolve().name
        if name not in _SPLITS:
            return cube_plus_plus(name, folder, read_truth(file), None)
        return cube_plus_plus(f"simplecube-{name}", folder, read_truth(file), publication)
    files = {split: file for split in _SPLITS if (file := _truth_file(folder / split))}
    if not files:
        return None
    parts = {split: read_truth(file) for split, file in files.items()}
    marked = [part.with_column("split", np.full(len(part), split)) for split, part in parts.items()]
    return cube_plus_plus("simplecube", folder, joined(str(folder), marked), publication)


def _truth_file(folder: Path) -> Path | None:
    return child(folder, "gt.csv") if child(folder, "PNG") else None
