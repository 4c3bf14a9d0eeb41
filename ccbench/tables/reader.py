"""The one reader of tables: CSV or TSV as people save them, bare or zipped, or a DataFrame."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables import limits
from ccbench.tables.archive import is_archive, open_archive
from ccbench.tables.delimited import as_column, parse
from ccbench.tables.header import Layout, column_names
from ccbench.tables.source import File, Source, as_file
from ccbench.tables.table import Table
from ccbench.tables.wording import examples

if TYPE_CHECKING:
    from pandas import DataFrame

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def read_table(source: Source, layout: Layout) -> Table:
    """Every named column of a table that has at least one row."""
    file = as_file(source)
    table = _from_file(file, layout) if file else _from_frame(source, layout)
    if not len(table):
        raise UserError(f"{table.name}: there are no rows under the header. Check the export.")
    return table


def _from_file(file: File, layout: Layout) -> Table:
    name, data = _unzipped(file) if is_archive(file) else (file.name, _contents(file))
    try:
        names, columns, lines = parse(name, data, layout)
    except UnicodeDecodeError:
        raise UserError(f"{name}: this is not UTF-8 text. Save it as CSV UTF-8.") from None
    except csv.Error as error:
        raise UserError(
            f"{name}: this is not a CSV table ({error}). Look for a quote that is never closed."
        ) from None
    return Table(name, layout, _by_name(name, names, columns, layout), lines)


def _contents(file: File) -> bytes:
    with file.open() as stream:
        limits.check(file.name, stream.seek(0, io.SEEK_END), limits.MAX_TABLE_BYTES, "bytes")
        stream.seek(0)
        return stream.read(limits.MAX_TABLE_BYTES)


def _unzipped(file: File) -> tuple[str, bytes]:
    with open_archive(file) as archive:
        if "[Content_Types].xml" in archive.members or "content.xml" in archive.members:
            raise UserError(f"{file.name}: this is a workbook. Save the sheet as CSV UTF-8.")
        tables = archive.ending_in(".csv", ".tsv") or archive.ending_in(*TABLE_SUFFIXES)
        if len(tables) != 1:
            found = f"{len(tables)} tables ({examples(tables)})" if tables else "no CSV or TSV file"
            hint = " Light maps are for pixel-wise truth." if archive.ending_in(".npy") else ""
            raise UserError(f"{file.name}: the archive holds {found}. Zip exactly one table.{hint}")
        return archive.place(tables[0]), archive.read(tables[0], limits.MAX_TABLE_BYTES)


def _by_name(
    name: str, names: Sequence[str], columns: Sequence[Array], layout: Layout
) -> dict[str, Array]:
    if twice := [column for column, count in Counter(names).items() if column and count > 1]:
        raise UserError(f"{name}: the header has {examples(twice)} twice. Keep one of each.")
    named = dict(zip(names, columns, strict=False))
    unnamed = named.pop("", None)
    # pandas writes its index without a name: row numbers, or the ids if they were the index.
    if layout.key not in named and unnamed is not None and not _counts_rows(unnamed):
        named[layout.key] = unnamed
    return named


def _counts_rows(cells: Array) -> bool:
    return all(str(cell) == str(row) for row, cell in enumerate(cells))


def _from_frame(frame: "DataFrame | Any", layout: Layout) -> Table:
    if not hasattr(frame, "columns"):
        raise UserError(f"A table is a path or a DataFrame, not {type(frame).__name__}.")
    name = "DataFrame"
    if layout.key not in column_names(list(frame.columns), layout):
        frame = frame.reset_index(names=frame.index.name or "", allow_duplicates=True)
    names = column_names(list(frame.columns), layout)
    columns = [
        as_column(frame.iloc[:, index].to_numpy(object, na_value="").tolist(), known)
        for index, known in enumerate(column in layout.numbers for column in names)
    ]
    lines = np.arange(len(frame))
    return Table(name, layout, _by_name(name, names, columns, layout), lines, "row")
