"""A table whose cells know their place, so that each refusal can name it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.export import one_line, unguarded
from ccbench.tables.header import Layout
from ccbench.tables.limits import MAX_ID_LENGTH
from ccbench.tables.wording import counted, quoted

_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[1-9]\d\d(\.\d\d?)?")


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns: float64 where every cell was a plain number, else objects.

    `lines` holds each row's place in the source, counted in `unit`s.
    """

    name: str
    layout: Layout
    columns: Mapping[str, Array]
    lines: Array
    unit: str = "line"

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Array | list[int]) -> "Table":
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def place(self, row: int, column: str | None = None) -> str:
        place = f"{self.name}, {self.unit} {self.lines[row]}"
        return f"{place}, column {quoted(column)}" if column else place

    def require(self, names: Sequence[str]) -> None:
        if missing := [name for name in names if name not in self.columns]:
            found = ", ".join(quoted(name) for name in list(self.columns)[:12])
            raise UserError(
                f"{self.name}: the header has no column {', '.join(map(quoted, missing))}; it has "
                f"{found or 'none'}. Name the columns {','.join(names)}."
            )

    def refuse(self, wrong: Array, column: str | None, cause: str, remedy: str) -> None:
        """Raise for the first of the rows that `wrong` marks, if there is one."""
        rows = np.flatnonzero(wrong)
        if len(rows):
            more = f" (and in {counted(len(rows) - 1, 'more row')})" if len(rows) > 1 else ""
            raise UserError(f"{self.place(rows[0], column)}: {cause}{more}. {remedy}")

    def text(self, column: str) -> Array:
        """A column as stripped strings, which the writer of tables gives back unchanged."""
        cells = list(map(str.strip, map(str, self.columns[column].tolist())))
        joined = "".join(cells)
        if "'" in joined or not joined.isprintable():
            cells = [unguarded(one_line(cell).strip(" \ufeff")) for cell in cells]
        return np.array(cells, dtype=object)

    def keys(self) -> Array:
        """The column that names the rows, none of which is blank."""
        key = self.layout.key
        self.require([key])
        keys = self.text(key)
        self.refuse(keys == "", key, "the cell is blank", f"Name the {key}, or delete the row.")
        lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        cause = f"the cell is over {MAX_ID_LENGTH:,} characters long"
        self.refuse(lengths > MAX_ID_LENGTH, key, cause, "Look for a quote that is never closed.")
        return keys

    def numbers(self, names: Sequence[str]) -> Array:
        """Rows x columns of finite float64. Decimal commas are read."""
        self.require(names)
        self._refuse_thousands(names)
        return np.stack([self._finite(name) for name in names], axis=-1)

    def _finite(self, column: str) -> Array:
        values = self.columns[column]
        if values.dtype == object:
            cells = self.text(column)
            remedy = "Write a plain number, such as 0.25 or 2.5e-1."
            self.refuse(cells == "", column, "the cell is blank", remedy)
            parsed = [as_number(cell) for cell in cells]
            if None in parsed:
                cause = f"{quoted(cells[parsed.index(None)])} is not a number"
                self.refuse(np.array([value is None for value in parsed]), column, cause, remedy)
            values = np.array(parsed, dtype=np.float64)
        remedy = "Replace NaN and infinity with a number."
        self.refuse(~np.isfinite(values), column, "the value is not finite", remedy)
        return values

    def _refuse_thousands(self, names: Sequence[str]) -> None:
        """Beside 987, the cell 1,234 may be a count or a decimal, and the two differ in colour."""
        columns = {name: self.text(name) for name in names if self.columns[name].dtype == object}
        cells = [cell for column in columns.values() for cell in column]
        for mark in ",.":
            if not all(_GROUPED.fullmatch(cell) for cell in cells if mark in cell):
                continue
            plain = [self.columns[name] for name in names if name not in columns]
            if any(map(_HUNDREDS.fullmatch, cells)) or any((v >= 100).any() for v in plain):
                for name, column in columns.items():
                    self.refuse(
                        np.array([mark in cell for cell in column]),
                        name,
                        f"{quoted(mark)} could mark decimals or thousands",
                        "Save the numbers without thousands separators.",
                    )


def as_number(cell: str) -> float | None:
    """The value of a cell that may have a decimal comma or a typographic minus."""
    try:
        return None if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
