"""The one reader of tables: CSV or TSV as people save them, bare or zipped, or a DataFrame."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables import limits
from ccbench.tables.archive import is_archive, open_archive
from ccbench.tables.header import Layout, column_names, find_header
from ccbench.tables.source import File, Source, as_file
from ccbench.tables.table import Table
from ccbench.tables.wording import examples, quoted

if TYPE_CHECKING:
    from pandas import DataFrame

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_CHUNK = 512
_LONGEST_HEADER = 20_000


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
        return _parse(name, data, layout)
    except UnicodeDecodeError:
        raise UserError(f"{name}: this is not UTF-8 text. Save it as CSV UTF-8.") from None
    except csv.Error as error:
        raise UserError(
            f"{name}: this is not a CSV table ({error}). Look for a quote that is never closed."
        ) from None


def _contents(file: File) -> bytes:
    with file.open() as stream:
        _check_limit(file.name, stream.seek(0, io.SEEK_END), limits.MAX_TABLE_BYTES, "bytes")
        stream.seek(0)
        return stream.read(limits.MAX_TABLE_BYTES)


def _unzipped(file: File) -> tuple[str, bytes]:
    with open_archive(file) as archive:
        if "[Content_Types].xml" in archive.members or "content.xml" in archive.members:
            raise UserError(f"{file.name}: this is a workbook. Save the sheet as CSV UTF-8.")
        tables = archive.ending_in(".csv", ".tsv") or archive.ending_in(*TABLE_SUFFIXES)
        if len(tables) != 1:
            found = f"{len(tables)} tables ({examples(tables)})" if tables else "no CSV or TSV file"
            raise UserError(f"{file.name}: the archive holds {found}. Zip exactly one table.")
        return f"{file.name}, {quoted(tables[0])}", archive.read(tables[0], limits.MAX_TABLE_BYTES)


def _check_limit(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(
            f"{name}: it has {count:,} {what}, over the limit of {limit:,}. "
            "Keep only the rows and columns that are needed."
        )


def _parse(name: str, data: bytes, layout: Layout) -> Table:
    breaks = max(data.count(b"\n"), data.count(b"\r"))
    _check_limit(name, breaks - 1, limits.MAX_ROWS, "rows")
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    top = list(islice(text, limits.MAX_TITLE_LINES + 1))
    found = find_header([line[:_LONGEST_HEADER] for line in top], layout)
    if found is None:
        first = next((line.strip() for line in top if line.strip()), None)
        cause = f"no header was found; it begins {quoted(first)}" if first else "the file is empty"
        raise UserError(f"{name}: {cause}. Begin the table with the line {layout.example}")
    skipped, delimiter = found
    cells = data.count(delimiter.encode()) + breaks
    _check_limit(name, cells, limits.MAX_CELLS, "cells")

    reader = csv.reader(chain(top[skipped:], text), delimiter=delimiter, skipinitialspace=True)
    header = next(reader)
    _check_limit(name, len(header), limits.MAX_COLUMNS, "columns")
    names = column_names(header, layout)
    # Files joined end to end repeat their header.
    rows = (
        (reader.line_num + skipped, *row)
        for row in reader
        if row != header and "".join(row).strip()
    )
    # With semicolons a point may group thousands, which only the text can show.
    numeric = [column in layout.numbers and delimiter != ";" for column in names]
    chunks = list(_chunks(name, rows, numeric, _named_width(names)))
    if not chunks:
        return Table(name, layout, {}, np.empty(0))
    lines, *columns = (np.concatenate(parts) for parts in zip(*chunks, strict=True))
    return Table(name, layout, _by_name(name, names, columns, layout), lines)


def _named_width(names: Sequence[str]) -> int:
    return max((index + 1 for index, name in enumerate(names) if name), default=0)


def _chunks(
    name: str, rows: Iterator[tuple[Any, ...]], numeric: Sequence[bool], width: int
) -> Iterator[list[Array]]:
    """Line numbers and columns, a few rows at a time, so that few numbers are held as text."""
    while chunk := list(islice(rows, _CHUNK)):
        _check_limit(name, max(map(len, chunk)) - 1, limits.MAX_COLUMNS, "columns")
        lines, *columns = zip_longest(*chunk, fillvalue="")
        if any("".join(column).strip() for column in columns[width:]):
            line, *cells = next(row for row in chunk if "".join(row[width + 1 :]).strip())
            raise UserError(
                f"{name}, line {line}: the row has {len(cells)} cells, but the header names "
                f"{width}. Name every column, and separate cells with semicolons if the numbers "
                "have decimal commas."
            )
        columns += [("",) * len(chunk)] * (width - len(columns))
        yield [np.array(lines), *map(_column, columns[:width], numeric)]


def _column(cells: Sequence[Any], numeric: bool) -> Array:
    if numeric:
        with suppress(ValueError, TypeError, OverflowError):
            return np.fromiter(map(float, cells), np.float64, len(cells))
    return np.fromiter(cells, object, len(cells))


def _by_name(
    name: str, names: Sequence[str], columns: Sequence[Array], layout: Layout
) -> dict[str, Array]:
    if twice := [column for column, count in Counter(names).items() if column and count > 1]:
        raise UserError(f"{name}: the header has {examples(twice)} twice. Keep one of each.")
    named = dict(zip(names, columns, strict=False))
    unnamed = named.pop("", None)
    # pandas writes its index without a name: row numbers, or the ids if they were the index.
    if layout.key not in named and unnamed is not None and not str(unnamed[0]).isdigit():
        named[layout.key] = unnamed
    return named


def _from_frame(frame: "DataFrame | Any", layout: Layout) -> Table:
    if not hasattr(frame, "columns"):
        raise UserError(f"A table is a path or a DataFrame, not {type(frame).__name__}.")
    name = "DataFrame"
    if not len(frame):
        return Table(name, layout, {}, np.empty(0))
    if layout.key not in column_names(list(frame.columns), layout):
        frame = frame.reset_index(names=frame.index.name or "", allow_duplicates=True)
    names = column_names(list(frame.columns), layout)
    columns = [
        _column(frame.iloc[:, index].to_numpy(object, na_value="").tolist(), known)
        for index, known in enumerate(column in layout.numbers for column in names)
    ]
    lines = np.arange(len(frame))
    return Table(name, layout, _by_name(name, names, columns, layout), lines, "row")
