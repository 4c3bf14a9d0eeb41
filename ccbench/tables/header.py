"""Column names as people write them, and the search for the header among a file's first lines."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_DELIMITERS = ",;\t"
_LONGEST = 20_000
_CONVINCING = 4
_NUMBER = re.compile(r"-?\d[\d.,]*")
_UNIT = re.compile(r"[(\[][^(\[]*[)\]]$")


@dataclass(frozen=True)
class Layout:
    """The columns that a reader knows: each name, with its other spellings, the preferred first.

    Attributes:
        keys: the spellings of the column that names each row; the first is its name.
        numbers: the columns that hold numbers.
        example: a header to show in messages.
    """

    keys: tuple[str, ...]
    numbers: Mapping[str, tuple[str, ...]]
    example: str

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        others = {name: (name, *spellings) for name, spellings in self.numbers.items()}
        return {self.key: self.keys, **others}


def column_names(header: Sequence[object], layout: Layout) -> list[str]:
    """In lower case, known ones under their own name, and "" for those without one."""
    names = [_plain(str(cell)) for cell in header]
    for name, spellings in layout.spellings.items():
        found = next((spelling for spelling in spellings if spelling in names), None)
        names = [name if other == found else other for other in names]
    return names


def _plain(cell: str) -> str:
    name = _UNIT.sub("", cell.strip("# \t\xa0\ufeff").lower()).strip()
    return "" if name.startswith("unnamed: ") else re.sub(r"[\s-]+", "_", name)


def find_header(lines: Sequence[str], layout: Layout) -> tuple[int, str, list[str]] | None:
    """The first line that names the most known columns: its number, delimiter and cells."""
    best, most, spellings = None, 0, layout.spellings
    for number, line in enumerate(lines, start=1):
        for delimiter in (mark for mark in _DELIMITERS if mark in line and len(line) < _LONGEST):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            known = len(spellings.keys() & set(column_names(cells, layout)))
            # One known name beside numbers is a row of data, such as an image called "b".
            if known > most and (known > 1 or not any(map(_NUMBER.fullmatch, cells))):
                best, most = (number, delimiter, cells), known
        if most >= _CONVINCING:
            break
    return best
