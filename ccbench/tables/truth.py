"""The true lights of a set of images, and what else is known of each."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.ids import own_ids, refuse_repeats
from ccbench.tables.lights import LAYOUT, light_columns, read_lights, write_lights
from ccbench.tables.reader import read_table
from ccbench.tables.source import Source
from ccbench.tables.table import Table, as_number
from ccbench.tables.wording import quoted

logger = logging.getLogger(__name__)

SPLITS = ("train", "test", "public", "private")
_RESERVED = ("fold", "split", "group", "camera")


@dataclass(frozen=True, eq=False)
class Truth:
    """Labels, in the order of their file.

    Attributes:
        name: what messages call it.
        ids: N distinct strings, as an array of objects.
        lights: N x 3, or N x 2 x 3 for two lights. Beside `maps`, each image's overall light.
        columns: arrays of strings: any of "fold", "split", "group" and "camera", and the slices.
        maps: for pixel-wise truth, from an id to its H x W x 3 light map, black where not scored.
    """

    name: str
    ids: Array
    lights: Array
    columns: Mapping[str, Array] = field(default_factory=dict)
    maps: Callable[[str], Array] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Array | list[int]) -> "Truth":
        """Some rows, by index or by mask."""
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return replace(self, ids=self.ids[rows], lights=self.lights[rows], columns=columns)

    def map_of(self, image: str) -> Array | None:
        return None if self.maps is None else self.maps(image)

    def with_column(self, name: str, cells: Array) -> "Truth":
        return replace(self, columns={**self.columns, name: np.asarray(cells, dtype=object)})

    def in_split(self, *splits: str) -> Array:
        """A mask of rows. Without a split column, every row is "test"."""
        if "split" not in self.columns:
            return np.full(len(self), "test" in splits)
        return np.isin(self.columns["split"], splits)

    def scored(self) -> "Truth":
        """The rows that predictions must cover: all but "train"."""
        train = self.in_split("train")
        if train.all():
            raise UserError(
                f"{self.name}: every row is marked train, and those are never scored. "
                "Mark some rows test, or delete the split column."
            )
        return self.take(~train) if train.any() else self


def read_truth(source: Source) -> Truth:
    """From a table of `image,r,g,b` or `image,r1,g1,b1,r2,g2,b2`, with any further columns."""
    table = read_table(source, LAYOUT)
    ids = read_ids(table)
    lights = read_lights(table, light_columns(table))
    if "uncertainty" in table.columns:
        logger.warning(
            "%s is read as the truth, but has uncertainty as predictions do.", table.name
        )
    return Truth(table.name, ids, lights, read_columns(table))


def write_truth(truth: Truth) -> str:
    """As the text of a gt.csv."""
    return write_lights(truth.ids, truth.lights, truth.columns)


def read_ids(table: Table) -> Array:
    ids = own_ids(table.keys().tolist())
    refuse_repeats(ids, table.place)
    return np.array(ids, dtype=object)


def read_columns(table: Table) -> dict[str, Array]:
    """The reserved columns and the other text ones. Further numbers could be labels, so they go."""
    others = [name for name in table.columns if name not in LAYOUT.spellings]
    columns = {name: table.text(name) for name in others}
    columns = {
        name: cells
        for name, cells in columns.items()
        if cells.any() and (name in _RESERVED or _is_text(cells))
    }
    if "split" in columns:
        columns["split"] = _splits(table, columns["split"])
    return columns


def _is_text(cells: Array) -> bool:
    return any(cell and as_number(cell) is None for cell in cells)


def _splits(table: Table, cells: Array) -> Array:
    splits = np.array([cell.lower() for cell in cells], dtype=object)
    unknown = ~np.isin(splits, SPLITS)
    cause = f"{quoted(cells[unknown.argmax()])} is not a split"
    table.refuse(unknown, "split", cause, f"Use one of {', '.join(SPLITS)}.")
    return splits
