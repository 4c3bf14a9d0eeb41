"""Tables 2 and 3: every estimator with every kind of uncertainty that it can have."""

from collections.abc import Iterator

from ccbench.scoring.bootstrap import around, interval
from ccbench.scoring.measures import MEASURES
from ccbench.studies.beside import contrast, contrast_table, decimals_of
from ccbench.studies.report import Finding, Table
from ccbench.studies.uncertainty import grids
from ccbench.studies.uncertainty.published import CORRELATIONS, Results
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Cell, Column

_WITH_INTERVALS = ("recovery.mean", *CORRELATIONS, "uncertainty.aurc")

# What the paper says of single-shot training: its kind, the plain estimator's, and the measures.
_CLAIMS = (
    ("single-shot", "dual-shot", ("recovery.mean", *CORRELATIONS)),
    ("epistemic", "epistemic", CORRELATIONS),
)


def study(workspace: Workspace) -> Iterator[Finding]:
    ours = grids.every_pair(workspace)
    theirs, note = grids.estimator_table(workspace)
    yield grids.accuracy_table("Estimator", ours, theirs, note)
    for key in CORRELATIONS:
        yield grids.kind_table(key, "Estimator", ours, theirs, note)
    yield _single_shot_gains(ours, theirs)
    yield _intervals(ours)


def _single_shot_gains(ours: grids.Outcomes, theirs: Results) -> Table:
    joint = {name: name.removesuffix("-ss") for name in theirs if name.endswith("-ss")}
    rows = [
        [
            f"{name}+{kind} minus {plain}+{other}",
            *contrast(
                (ours[name][kind], ours[plain][other]),
                (theirs[name][kind], theirs[plain][other]),
                key,
            ),
        ]
        for kind, other, keys in _CLAIMS
        for key in keys
        for name, plain in joint.items()
    ]
    return contrast_table("single-shot", "What single-shot training changes", "Methods", rows)


def _intervals(ours: grids.Outcomes) -> Table:
    columns = [
        Column(f"{MEASURES[key].label}{end}", decimals_of(key))
        for key in _WITH_INTERVALS
        for end in ("", " from", " to")
    ]
    rows = []
    for name, kinds in ours.items():
        for kind, outcome in kinds.items():
            row: list[Cell] = [f"{name}+{kind}"]
            for key in _WITH_INTERVALS:
                figure = outcome.figures[key]
                bounds = around(figure, interval(outcome.replicates[key]))
                row += [figure, *(bounds or (None, None))]
            rows.append(row)
    note = "AURC is not in the paper. Unlike a correlation, it never gains from larger errors."
    return Table("intervals", "Each method, with 95% intervals", ["Method", *columns], rows, [note])
