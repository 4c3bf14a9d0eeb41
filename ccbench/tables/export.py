"""The one writer of tables. Whatever a text cell holds, it stays text in each format."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, starmap
from typing import Literal, TypeAlias

Format: TypeAlias = Literal["table", "csv", "markdown", "latex"]
Value: TypeAlias = str | int | float | None

DASH = "–"
_LONGEST_RULE = 80  # One cell of a log can hold a whole page of rules.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")  # noqa: RUF001
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*_\[\]|~$!]|(?<=\w):(?=//)|(?<=www)\.|@")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", DASH: "--", "−": "$-$", "±": r"$\pm$"}
    | {"°": r"$^\circ$", "²": "$^2$", "×": r"$\times$", "†": r"\dag{}"}
    | {"↑": r"$\uparrow$", "↓": r"$\downarrow$"}
)


@dataclass(frozen=True)
class Column:
    """A heading, and the decimals of the floats under it; by default they are written in full.

    Neighbours with one `group` stand under it in LaTeX; elsewhere it goes before each label.
    """

    label: str
    decimals: int | None = None
    group: str = ""

    @property
    def heading(self) -> str:
        return f"{self.group} {self.label}" if self.group else self.label


@dataclass(frozen=True)
class Bold:
    """A cell to stress, in the formats that can."""

    value: Value


Cell: TypeAlias = Value | Bold


def write_table(
    columns: Sequence[Column | str],
    rows: Iterable[Sequence[Cell]],
    format: Format,
    notes: Sequence[str] = (),
) -> str:
    """A table as text that ends in a line break.

    None and NaN are a dash, or an empty cell in CSV. Notes stand under the table; CSV has none.
    """
    heads = [Column(column) if isinstance(column, str) else column for column in columns]
    if format == "csv":
        return _csv(heads, rows)
    escape, bold, lay_out = _STYLES[format]
    rows = list(rows)

    def shown(cell: Cell, column: Column) -> str:
        text = escape(one_line(_text(cell, column.decimals, DASH)))
        return bold.format(text) if isinstance(cell, Bold) else text

    spanned = format == "latex" and any(column.group for column in heads)
    lines = [[shown(column.label if spanned else column.heading, column) for column in heads]]
    lines += [[shown(*pair) for pair in zip(row, heads, strict=True)] for row in rows]
    right = [
        column.decimals is not None or not any(isinstance(_value(row[at]), str) for row in rows)
        for at, column in enumerate(heads)
    ]
    text = lay_out(lines, right, [shown(note, Column("")) for note in notes])
    if spanned:
        text.insert(text.index(r"\toprule") + 1, _spans([shown(c.group, c) for c in heads]))
    return "\n".join(text) + "\n"


def one_line(text: str) -> str:
    """With spaces for control characters, which could move a cursor or turn the text around."""
    return _CONTROL.sub(" ", text)


def _guarded(text: str) -> str:
    """Behind an apostrophe, if a spreadsheet would run it as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _value(cell: Cell) -> Value:
    return cell.value if isinstance(cell, Bold) else cell


def _text(cell: Cell, decimals: int | None, missing: str) -> str:
    value = _value(cell)
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return missing
    return str(value) if decimals is None or isinstance(value, int) else f"{value:z.{decimals}f}"


def _csv(columns: Sequence[Column], rows: Iterable[Sequence[Cell]]) -> str:
    def shown(cell: Cell, decimals: int | None) -> str:
        if type(cell) is float and decimals is None and cell == cell:
            return repr(cell)  # Most cells of a large table.
        value = _value(cell)
        return _guarded(one_line(value)) if isinstance(value, str) else _text(value, decimals, "")

    stream, decimals = io.StringIO(), [column.decimals for column in columns]
    plain = csv.writer(stream, lineterminator="\n")
    # A spreadsheet set to semicolons would start a new cell, and so a formula, at a bare one.
    in_quotes = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in chain([[column.heading for column in columns]], rows):
        cells = list(starmap(shown, zip(row, decimals, strict=True)))
        (in_quotes if ";" in "".join(cells) else plain).writerow(cells)
    return stream.getvalue()


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(mark) else 1 + (unicodedata.east_asian_width(mark) in "WF")
        for mark in text
    )


def _padded(lines: list[list[str]], right: list[bool]) -> list[list[str]]:
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def pad(cell: str, width: int, to_right: bool) -> str:
        gap = " " * (width - _width(cell))
        return gap + cell if to_right else cell + gap

    return [list(map(pad, line, widths, right)) for line in lines]


def _terminal(lines: list[list[str]], right: list[bool], notes: list[str]) -> list[str]:
    head, *body = _padded(lines, right)
    rule = [("-" * min(_width(cell), _LONGEST_RULE)).ljust(_width(cell)) for cell in head]
    return ["  ".join(line).rstrip() for line in (head, rule, *body)] + notes


def _markdown(lines: list[list[str]], right: list[bool], notes: list[str]) -> list[str]:
    head, *body = lines
    rule = ["---:" if to_right else "---" for to_right in right]
    table = [f"| {' | '.join(line)} |" for line in (head, rule, *body)]
    return table + [f"\n{note}" for note in notes]


def _latex(lines: list[list[str]], right: list[bool], notes: list[str]) -> list[str]:
    head, *body = (" & ".join(line) + r" \\" for line in lines)
    begin = r"\begin{tabular}{" + "".join("r" if to_right else "l" for to_right in right) + "}"
    table = [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return table + [rf"\par{{\footnotesize {note}}}" for note in notes]


def _spans(groups: list[str]) -> str:
    cells, rules, start = [], "", 1
    for group, columns in groupby(groups):
        count = len(list(columns))
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{group}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + count - 1}}}" if group else ""
        start += count
    return " & ".join(cells) + r" \\ " + rules


def _escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES)


_LayOut: TypeAlias = Callable[[list[list[str]], list[bool], list[str]], list[str]]
_STYLES: dict[str, tuple[Callable[[str], str], str, _LayOut]] = {
    "table": (str, "{}", _terminal),
    "markdown": (_escape_markdown, "**{}**", _markdown),
    "latex": (lambda text: text.translate(_LATEX), r"\textbf{{{}}}", _latex),
}
