"""From the bytes of a CSV or TSV file to its columns."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, TextIO

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables import limits
from ccbench.tables.header import Layout, column_names, find_header
from ccbench.tables.wording import quoted

_CHUNK = 512
_WORTH_PANDAS = 20_000


@dataclass(frozen=True)
class _Body:
    """What lies under a header on line `start`, and which named columns should hold numbers."""

    name: str
    data: bytes
    start: int
    delimiter: str
    header: list[str]
    numeric: list[bool]


def parse(name: str, data: bytes, layout: Layout) -> tuple[list[str], list[Array], Array]:
    """The columns' names, their cells, and each row's line number."""
    data = data.rstrip(b"\r\n")
    lines = 1 + (data.count(b"\n") or data.count(b"\r"))
    limits.check(name, lines - 1, limits.MAX_ROWS, "rows")
    top = list(islice(_lines(data), limits.MAX_TITLE_LINES + 1))
    found = find_header(top, layout)
    if found is None:
        first = next((line.strip() for line in top if line.strip()), None)
        cause = f"no header was found; it begins {quoted(first)}" if first else "the file is empty"
        raise UserError(f"{name}: {cause}. Begin the table with the line {layout.example}")
    start, delimiter, header = found
    limits.check(name, len(header), limits.MAX_COLUMNS, "columns")
    cells = max(data.count(delimiter.encode()) + lines, len(header) * (lines - start))
    limits.check(name, cells, limits.MAX_CELLS, "cells")

    names = column_names(header, layout)
    while not names[-1]:
        names.pop()
    # With semicolons a point may group thousands, which only the text can show.
    numeric = [column in layout.numbers and delimiter != ";" for column in names]
    body = _Body(name, data, start, delimiter, header, numeric)
    line_numbers, *columns = _regular(body, lines) or _irregular(body)
    return names, columns, line_numbers


def as_column(cells: Sequence[Any], numeric: bool) -> Array:
    """float64 if the cells should be numbers and all plainly are; else as they stand."""
    if numeric:
        with suppress(ValueError, TypeError, OverflowError):
            return np.fromiter(map(float, cells), np.float64, len(cells))
    return np.fromiter(cells, object, len(cells))


def _lines(data: bytes, skip: int = 0) -> TextIO:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    for _ in range(skip):
        text.readline()
    return text


def _regular(body: _Body, lines: int) -> list[Array] | None:
    """pandas' quick reader, for a large file with one full row on each line; else None."""
    if lines < _WORTH_PANDAS or not any(body.numeric) or b"\0" in body.data:
        return None
    import pandas as pd  # Importing it takes longer than reading a small file.

    try:
        frame = pd.read_csv(
            _lines(body.data, body.start),
            sep=body.delimiter,
            header=None,
            dtype={at: object for at, numeric in enumerate(body.numeric) if not numeric},
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (ValueError, OverflowError):
        return None
    if frame.shape != (lines - body.start, len(body.numeric)):
        return None
    columns = [frame[at].to_numpy() for at in frame]
    if [column.dtype.kind in "if" for column in columns] != body.numeric:
        return None
    typed = (column if column.dtype == object else column.astype(float) for column in columns)
    return [np.arange(body.start, lines) + 1, *typed]


def _irregular(body: _Body) -> list[Array]:
    """Leaves out empty rows, and the repeated headers of files that were joined end to end."""
    text = _lines(body.data, body.start)
    reader = csv.reader(text, delimiter=body.delimiter, skipinitialspace=True)
    rows = (
        (reader.line_num + body.start, *row)
        for row in reader
        if row != body.header and "".join(row).strip()
    )
    # A few rows at a time, so that few numbers are ever held as text.
    chunks: list[list[Array]] = []
    while chunk := list(islice(rows, _CHUNK)):
        limits.check(body.name, len(chunks) * _CHUNK + len(chunk), limits.MAX_ROWS, "rows")
        chunks.append(_transposed(body, chunk))
    return [np.concatenate(parts) for parts in zip(*chunks, strict=True)] or [np.empty(0)]


def _transposed(body: _Body, rows: list[tuple[Any, ...]]) -> list[Array]:
    width = len(body.numeric)
    limits.check(body.name, max(map(len, rows)) - 1, limits.MAX_COLUMNS, "columns")
    lines, *columns = zip_longest(*rows, fillvalue="")
    if any("".join(column).strip() for column in columns[width:]):
        line, *cells = next(row for row in rows if "".join(row[width + 1 :]).strip())
        raise UserError(
            f"{body.name}, line {line}: the row has {len(cells)} cells, but the header names "
            f"{width}. Name every column, and separate cells with semicolons if the numbers have "
            "decimal commas."
        )
    columns += [("",) * len(rows)] * (width - len(columns))
    return [np.array(lines), *map(as_column, columns, body.numeric)]
