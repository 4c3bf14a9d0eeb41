"""What a study finds, and writing it out: a page, with a file for each table and figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from ccbench.files import replacing
from ccbench.plots.canvas import save
from ccbench.tables.export import Cell, Column, Format, write_table

_TABLE_FILES: dict[str, Format] = {".csv": "csv", ".tex": "latex"}
_FIGURE_FILES = (".png", ".pdf")
_MOST_ROWS_SHOWN = 50


@dataclass(frozen=True)
class Table:
    """`name` is the stem of its files. Only cells and notes may hold a user's text."""

    name: str
    title: str
    columns: Sequence[Column | str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    @property
    def is_long(self) -> bool:
        """Such a table holds a figure's data, which is for a program to read."""
        return len(self.rows) > _MOST_ROWS_SHOWN

    def text(self, format: Format) -> str:
        return write_table(self.columns, self.rows, format, self.notes)


@dataclass(frozen=True)
class Picture:
    """`name` is the stem of its files."""

    name: str
    title: str
    figure: Figure


Finding = Table | Picture


@dataclass(frozen=True)
class Report:
    """A study's Markdown page. Its other files lie in the folder that has the page's stem."""

    page: Path
    title: str
    setting: Table
    findings: Sequence[Finding]

    def summary(self) -> str:
        """The short tables, for a terminal."""
        tables = [each for each in self.findings if isinstance(each, Table) and not each.is_long]
        sections = [f"{self.title}\n{self.setting.text('table')}"]
        sections += [f"{table.title}\n{table.text('table')}" for table in tables]
        return "\n".join([*sections, f"Wrote {self.page}\n"])


def write_report(report: Report) -> None:
    folder = report.page.with_suffix("")
    sections = [f"# {report.title}\n", report.setting.text("markdown")]
    for finding in report.findings:
        stem = folder / finding.name
        body = _table(finding, stem) if isinstance(finding, Table) else _picture(finding, stem)
        sections += [f"## {finding.title}\n", body]
    _write(report.page, "\n".join(sections))


def _table(table: Table, stem: Path) -> str:
    """Write its files, and return its part of the page."""
    if table.is_long:
        _write(stem.with_suffix(".csv"), table.text("csv"))
        return " ".join([f"In [{stem.name}.csv]({_link(stem)}.csv).", *table.notes]) + "\n"
    for suffix, format in _TABLE_FILES.items():
        _write(stem.with_suffix(suffix), table.text(format))
    return table.text("markdown")


def _picture(picture: Picture, stem: Path) -> str:
    """Write its files, and return its part of the page."""
    for suffix in _FIGURE_FILES:
        with replacing(stem.with_suffix(suffix)) as partial:
            save(picture.figure, partial)
    return f"![{picture.title}]({_link(stem)}.png)\n"


def _link(stem: Path) -> str:
    return f"{stem.parent.name}/{stem.name}"


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")
