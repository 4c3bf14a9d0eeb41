"""cameras.csv: `camera,m11..m33`, each camera's XYZ-to-camera matrix by rows."""

from collections.abc import Mapping

import numpy as np

from ccbench.color.arrays import Array
from ccbench.tables.export import write_table
from ccbench.tables.header import Layout
from ccbench.tables.ids import refuse_repeats
from ccbench.tables.reader import read_table
from ccbench.tables.source import Source

_ENTRIES = [f"m{row}{column}" for row in "123" for column in "123"]
_LAYOUT = Layout(("camera",), dict.fromkeys(_ENTRIES, ()), ",".join(["camera", *_ENTRIES]))


def read_cameras(source: Source) -> dict[str, Array]:
    table = read_table(source, _LAYOUT)
    names = table.keys().tolist()
    refuse_repeats(names, table.place)
    matrices = table.numbers(_ENTRIES).reshape(-1, 3, 3)
    remedy = "Give the XYZ-to-camera matrix by rows, or delete the row."
    singular = np.linalg.matrix_rank(matrices) < 3
    table.refuse(singular, None, "the matrix cannot be inverted", remedy)
    return dict(zip(names, matrices, strict=True))


def write_cameras(matrices: Mapping[str, Array]) -> str:
    rows = ([name, *matrix.ravel().tolist()] for name, matrix in matrices.items())
    return write_table(["camera", *_ENTRIES], rows, "csv")
