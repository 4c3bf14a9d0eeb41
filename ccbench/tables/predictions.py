"""Prediction tables: `image,r,g,b[,uncertainty]`, or `image,r1,g1,b1,r2,g2,b2`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array
from ccbench.tables.export import write_table
from ccbench.tables.lights import LAYOUT, columns_of, light_columns, read_lights, write_lights
from ccbench.tables.matching import match
from ccbench.tables.reader import read_table
from ccbench.tables.source import Source
from ccbench.tables.table import Table
from ccbench.tables.truth import Truth, read_ids
from ccbench.tables.wording import counted, examples


@dataclass(frozen=True, eq=False)
class Predictions:
    """N ids, their N x 3 or N x 2 x 3 lights, and what the user should know about the file."""

    ids: Array
    lights: Array
    uncertainty: Array | None = None
    notices: tuple[str, ...] = ()


def read_predictions(source: Source, truth: Truth | None = None) -> Predictions:
    """In the file's order; given the truth, exactly the rows of `truth.scored()`, in its order."""
    table = read_table(source, LAYOUT)
    columns = light_columns(table) if truth is None else columns_of(truth.lights)
    table.require(["image", *columns])
    if truth is None:
        ids, order, notices = read_ids(table), np.arange(len(table)), list[str]()
    else:
        rows, notices = match(table.name, table.keys().tolist(), truth, table.place)
        # Checked in the file's order, so that the first refusal tells nothing of the truth's.
        kept, order = np.unique(rows, return_inverse=True)
        ids, table = truth.scored().ids, table.take(kept)
    lights = read_lights(table, columns)
    uncertainty = _uncertainty(table)

    negative = np.flatnonzero((lights < 0).reshape(len(ids), -1).any(axis=1))
    if len(negative):
        notices.append(
            f"{table.place(negative[0])}: a channel is negative "
            f"({counted(len(negative), 'row')} in all). Such estimates are scored as they stand."
        )
    used = {"image", *columns, *(() if uncertainty is None else ("uncertainty",))}
    if unused := [name for name in table.columns if name not in used]:
        hint = " Uncertainty is read from a filled column of that name." * (uncertainty is None)
        notices.append(
            f"{table.name}: ignored {counted(len(unused), 'column')} ({examples(unused)}).{hint}"
        )
    spread = None if uncertainty is None else uncertainty[order]
    return Predictions(ids, lights[order], spread, tuple(notices))


def _uncertainty(table: Table) -> Array | None:
    cells = table.columns.get("uncertainty")
    if cells is None or (cells.dtype == object and not table.text("uncertainty").any()):
        return None
    return table.numbers(["uncertainty"])[:, 0]


def write_predictions(
    ids: Sequence[str] | Array, lights: ArrayLike, uncertainty: ArrayLike | None = None
) -> str:
    """The text of a file that can be submitted."""
    others = {} if uncertainty is None else {"uncertainty": np.asarray(uncertainty, dtype=float)}
    return write_lights(ids, np.asarray(lights, dtype=float), others)


def write_template(truth: Truth) -> str:
    """A file to fill in: each scored id with a neutral light, in an order that tells nothing."""
    columns = columns_of(truth.lights)
    rows = ([image, *[1] * len(columns)] for image in sorted(truth.scored().ids))
    return write_table(["image", *columns], rows, "csv")
