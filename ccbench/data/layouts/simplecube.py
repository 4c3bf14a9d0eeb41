"""SimpleCube++: train/ and test/, each with PNG/ and gt.csv; or one of those two alone."""

from pathlib import Path

import numpy as np

from ccbench.data.catalogue import CATALOGUE
from ccbench.data.cube import cube_plus_plus
from ccbench.data.dataset import Dataset
from ccbench.data.files import child
from ccbench.data.labels import joined
from ccbench.tables.truth import read_truth

# The size of each published part. One of another size may be a secret set in the same layout.
_SIZES = {"train": 1772, "test": 462}


def open_layout(path: Path) -> Dataset | None:
    if path.is_file() and path.name.lower() == "gt.csv":
        path = path.parent
    folder = child(path, "SimpleCube++") or path
    name = folder.resolve().name
    if file := _truth_file(folder):
        truth = read_truth(file)
        parts, title = {name: truth}, f"simplecube-{name}"
    elif parts := {s: read_truth(file) for s in _SIZES if (file := _truth_file(folder / s))}:
        marked = [part.with_column("split", np.full(len(part), s)) for s, part in parts.items()]
        truth, title = joined(str(folder), marked), "simplecube"
    else:
        return None
    if all(len(part) == _SIZES.get(split) for split, part in parts.items()):
        return cube_plus_plus(title, folder, truth, CATALOGUE["simplecube"])
    return cube_plus_plus(name, folder, truth, None)


def _truth_file(folder: Path) -> Path | None:
    return child(folder, "gt.csv") if child(folder, "PNG") else None
