"""Labels that are published in other forms than a table: MATLAB files and bare numbers."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.lights import has_positive_sum
from ccbench.tables.source import File
from ccbench.tables.table import as_number
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted, quoted

_AGAIN = "Download the file again."
_MATLAB_SECONDS = 60
_LOAD_MATLAB = """
import pickle, sys
from scipy.io import loadmat
variables = loadmat(sys.argv[1], variable_names=sys.argv[2:], simplify_cells=True)
pickle.dump(variables, sys.stdout.buffer)
"""


def read_matlab(path: Path, *keys: str) -> list[Any]:
    """These variables of a .mat file, with cells as lists or arrays and structs as dicts.

    A damaged file can crash SciPy's reader or make it leak, so that runs in a process of its own.
    """
    command = [sys.executable, "-P", "-c", _LOAD_MATLAB, str(path), *keys]
    try:
        child = subprocess.run(command, capture_output=True, check=True, timeout=_MATLAB_SECONDS)
    except subprocess.SubprocessError as error:
        raise UserError(f"{path}: not a MATLAB file that can be read. {_AGAIN}") from error
    variables = pickle.loads(child.stdout)
    if missing := [key for key in keys if key not in variables]:
        raise UserError(f"{path}: it has no variable {missing[0]}. {_AGAIN}")
    return [variables[key] for key in keys]


def as_rows(path: Path, values: ArrayLike, width: int) -> Array:
    """What a file holds, as rows of `width` finite numbers."""
    try:
        rows = np.atleast_2d(np.asarray(values, dtype=np.float64))
    except (ValueError, TypeError):
        rows = np.empty((0, 0))
    if rows.shape[1:] != (width,) or not np.isfinite(rows).all():
        raise UserError(f"{path}: rows of {counted(width, 'number')} were expected. {_AGAIN}")
    return rows


def read_rows(path: Path, width: int) -> Array:
    """A text file with `width` numbers a line."""
    with File(str(path), path).open() as file:
        lines = file.read().decode("utf-8-sig", "replace").replace(",", " ").splitlines()
    rows = {number: line.split() for number, line in enumerate(lines, 1) if line.strip()}
    for number, row in rows.items():
        if len(row) != width or None in map(as_number, row):
            raise UserError(
                f"{path}, line {number}: {counted(width, 'number')} were expected, not "
                f"{quoted(' '.join(row))}. {_AGAIN}"
            )
    return as_rows(path, list(rows.values()), width)


def truth_of(path: Path, ids: Sequence[str], lights: Array, **columns: Sequence[str]) -> Truth:
    """Checked as a table's labels are."""
    if len(lights) != len(ids) or len(set(ids)) != len(ids):
        raise UserError(
            f"{path}: it has {counted(len(lights), 'label')} for {counted(len(set(ids)), 'image')}."
            " Get the whole data set, with each image once."
        )
    usable = has_positive_sum(lights)
    if not usable.all():
        raise UserError(
            f"{path}: the light of {quoted(ids[int(usable.argmin())])} is black. {_AGAIN}"
        )
    cells = {name: np.array(column, dtype=object) for name, column in columns.items()}
    return Truth(str(path), np.array(ids, dtype=object), lights, cells)


def joined(name: str, parts: Sequence[Truth]) -> Truth:
    """Several files' labels as one truth, with the columns that they all have."""
    shared = [column for column in parts[0].columns if all(column in p.columns for p in parts)]
    return truth_of(
        Path(name),
        [id_ for part in parts for id_ in part.ids],
        np.concatenate([part.lights for part in parts]),
        **{column: [cell for part in parts for cell in part.columns[column]] for column in shared},
    )
