"""Table 5: where FC4 is unsure, Convolutional Mean answers if it is the surer of the two."""

from collections.abc import Iterator

from ccbench.methods.registry import find
from ccbench.studies.beside import beside, contrast, contrast_table, measure_columns
from ccbench.studies.report import Finding
from ccbench.studies.uncertainty.cascading import KIND, Stages, megaflops
from ccbench.studies.uncertainty.grids import source
from ccbench.studies.uncertainty.published import SUMMARIES, TABLE_2, TABLE_5
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Column
from ccbench.uncertainty.cascade import ACCURACY

_NAME = "cascade-accuracy"
_COSTS = {
    "ran": Column("Second runs, %", 0),
    "used": Column("Second used, %", 0),
    "megaflops": Column("MFLOPs", 1),
}


def study(workspace: Workspace) -> Iterator[Finding]:
    first, second = names = find(_NAME).stages
    stages = Stages(*workspace.each(names).values())
    ran, used = stages.decide(ACCURACY)
    cascade, alone = stages.outcome(used), stages.first.outcomes[KIND]
    costs = {
        "ran": 100 * ran.mean(),
        "used": 100 * used.mean(),
        "megaflops": megaflops(stages.first) + ran.mean() * megaflops(stages.second),
    }
    ours = {
        first: alone.figures,
        second: stages.second.outcomes[KIND].figures,
        _NAME: cascade.figures | costs,
    }
    theirs = {name: TABLE_2[name][KIND] for name in names} | {_NAME: TABLE_5}
    columns, note = measure_columns(SUMMARIES) | _COSTS, source(workspace, "Table 5")
    yield beside("error", "Recovery error, in degrees", "Method", columns, (ours, theirs), [note])
    rows = [
        [f"{_NAME} minus {first}", *contrast((cascade, alone), (TABLE_5, theirs[first]), key)]
        for key in SUMMARIES
    ]
    yield contrast_table("gain", "What the second stage changes", "Methods", rows)
