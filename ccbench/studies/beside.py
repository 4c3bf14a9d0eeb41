"""Tables that set a paper's figures under ours."""

from collections.abc import Mapping, Sequence

from ccbench.scoring.measures import MEASURES, Figures
from ccbench.studies.outcome import Outcome
from ccbench.studies.report import Table
from ccbench.tables.export import Cell, Column

Grid = Mapping[str, Mapping[str, float | None]]

OURS, PAPER = "ours", "paper"
DIFFERENCE = (Column("Difference", 3), Column("95% from", 3), Column("95% to", 3))
PAIRED = (
    "Intervals come from a paired bootstrap over the scenes. They leave out the variation from "
    "one training to the next."
)


def beside(
    name: str,
    title: str,
    heading: str,
    columns: Mapping[str, Column],
    grids: tuple[Grid, Grid],
    notes: Sequence[str] = (),
) -> Table:
    """Each row of our grid, followed by the paper's if it has one. Cells go by `columns`' keys."""
    rows: list[list[Cell]] = [
        [label, source, *(grid[label].get(key) for key in columns)]
        for label in grids[0]
        for source, grid in zip((OURS, PAPER), grids, strict=True)
        if label in grid
    ]
    return Table(name, title, [heading, "Source", *columns.values()], rows, notes)


def measure_columns(keys: Sequence[str]) -> dict[str, Column]:
    return {key: Column(MEASURES[key].label, decimals_of(key)) for key in keys}


def decimals_of(key: str) -> int:
    """Degrees have two decimals, and correlations three."""
    return 2 if MEASURES[key].unit else 3


def gap(first: Figures, second: Figures, key: str) -> float | None:
    """The first of two published figures minus the second."""
    one, other = first[key], second[key]
    return None if one is None or other is None else one - other


def contrast(
    ours: tuple[Outcome, Outcome], theirs: tuple[Figures, Figures], key: str
) -> list[Cell]:
    """The cells under "Measure", `DIFFERENCE` and "Paper"."""
    return [MEASURES[key].label, *ours[0].minus(ours[1], key), gap(*theirs, key)]


def contrast_table(name: str, title: str, heading: str, rows: Sequence[Sequence[Cell]]) -> Table:
    """Of rows that are a label and a `contrast`."""
    return Table(name, title, [heading, "Measure", *DIFFERENCE, Column("Paper", 3)], rows, [PAIRED])
