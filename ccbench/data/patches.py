"""Where the grey card lies in each of a user's photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.imaging.sample import Box
from ccbench.tables.header import Layout
from ccbench.tables.lights import LAYOUT
from ccbench.tables.reader import read_table
from ccbench.tables.truth import read_columns, read_ids
from ccbench.tables.wording import counted, examples

_NUMBERS = {"x": ("left",), "y": ("top",), "width": ("w",), "height": ("h",)}
_LAYOUT = Layout(LAYOUT.keys, _NUMBERS, "image,x,y,width,height")


@dataclass(frozen=True, eq=False)
class Patches:
    """A rectangle for each photo, and the further columns that go into gt.csv."""

    boxes: Sequence[Box]
    columns: Mapping[str, Array] = field(default_factory=dict)


def read_patches(path: Path, ids: Sequence[str]) -> Patches:
    """From a table of `image,x,y,width,height`, in the order of `ids`."""
    table = read_table(path, _LAYOUT)
    numbers = table.numbers(list(_NUMBERS))
    remedy = "Give it in pixels, counted from the top left corner."
    table.refuse(numbers[:, 2:].min(axis=1) < 1, None, "the rectangle is under a pixel", remedy)
    row_of = {id_: row for row, id_ in enumerate(read_ids(table))}
    if missing := [id_ for id_ in ids if id_ not in row_of]:
        raise UserError(
            f"{path}: it has no rectangle for {counted(len(missing), 'photo')} "
            f"({examples(missing)}). Add a row for each, or leave those files out."
        )
    if surplus := sorted(row_of.keys() - set(ids)):
        raise UserError(
            f"{path}: there is no RAW file for {counted(len(surplus), 'row')} "
            f"({examples(surplus)}). Give those files too, or delete the rows."
        )
    rows = [row_of[id_] for id_ in ids]
    boxes = [(round(x), round(y), round(w), round(h)) for x, y, w, h in numbers[rows].tolist()]
    columns = {name: cells[rows] for name, cells in read_columns(table).items()}
    return Patches(boxes, {name: cells for name, cells in columns.items() if name not in _NUMBERS})
