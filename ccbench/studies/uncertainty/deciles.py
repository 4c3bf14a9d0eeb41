"""Fig. 3 and appendix A.2: boxes of the errors in ten equally full bins of uncertainty."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple

import numpy as np

from ccbench.plots.panels import decile_panels
from ccbench.scoring.curves import Decile, deciles
from ccbench.scoring.uncertainty import FEWEST_TO_BIN
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.uncertainty.grids import every_pair
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Cell, Column

_FIGURE_3 = [
    f"{name}{form}"
    for name in ("fc4", "conv-mean", "corrected-moments")
    for form in ("+aleatoric", "+epistemic", "-ss+single-shot", "-ss+aleatoric", "-ss+epistemic")
]
_DEGREES = ("Uncertainty", "Mean", "Q5", "Q25", "Median", "Q75", "Q95")


def study(workspace: Workspace) -> Iterator[Finding]:
    bins = {
        f"{name}+{kind}": deciles(outcome.runs[0])
        for name, kinds in every_pair(workspace).items()
        for kind, outcome in kinds.items()
    }
    others = [method for method in bins if method not in _FIGURE_3]
    yield from _boxes("deciles", "Three estimators by five uncertainties", bins, _FIGURE_3, 5)
    yield from _boxes("other-deciles", "The other methods", bins, others, 4)
    rows: list[list[Cell]] = [
        [method, place, *astuple(decile)]
        for method, boxes in bins.items()
        for place, decile in enumerate(boxes, start=1)
    ]
    note = (
        "From the first run, surest first. A method has no boxes if its uncertainty is constant, "
        f"or if under {FEWEST_TO_BIN} images are scored."
    )
    columns = [*map(Column, ("Method", "Decile", "Images")), *(Column(k, 2) for k in _DEGREES)]
    yield Table("boxes", "The boxes, in degrees", columns, rows, [note])


def _boxes(
    name: str, title: str, bins: Mapping[str, list[Decile]], methods: Sequence[str], across: int
) -> Iterator[Picture]:
    quantiles = {
        method: np.array([(box.q5, box.q25, box.median, box.q75, box.q95) for box in bins[method]])
        for method in methods
        if bins[method]
    }
    if quantiles:
        yield Picture(name, title, decile_panels(quantiles, across))
