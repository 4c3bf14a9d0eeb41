"""Appendix A.3, Fig. A.12: MC dropout with 2 to 100 passes."""

from collections.abc import Iterator

import numpy as np

from ccbench.color.arrays import Array
from ccbench.estimators.batches import batches
from ccbench.methods.registry import supported_kinds
from ccbench.plots.panels import line_panels
from ccbench.studies.beside import beside
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.trained import Fold
from ccbench.studies.uncertainty.grids import estimator_table
from ccbench.studies.uncertainty.published import CORRELATIONS, ESTIMATORS
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Column
from ccbench.uncertainty.agreement import correlations
from ccbench.uncertainty.mc_dropout import MonteCarloDropout, spread

_KIND = "mc-dropout"
_PASSES = np.arange(2, MonteCarloDropout().passes + 1)
_TABULATED = (2, 5, 10, 20, 50, 100)
_MEASURES = dict(zip(("PCC", "SRCC"), CORRELATIONS, strict=True))
_NOTE = "Ours are of the uncalibrated spread, averaged over folds and runs."


def study(workspace: Workspace) -> Iterator[Finding]:
    names = [name for name in ESTIMATORS if _KIND in supported_kinds(name)]
    merits = {
        name: np.mean([_merits(fold) for fold in trained.folds], axis=0)
        for name, trained in workspace.each(names).items()
    }
    lines = {
        label: {name: (_PASSES, both[row]) for name, both in merits.items()}
        for row, label in enumerate(_MEASURES)
    }
    figure = line_panels(lines, ("Passes", "Correlation with the error"), same_y=True)
    yield Picture("passes", "Each number of passes", figure)

    published, note = estimator_table(workspace)
    ours, theirs = {}, {}
    for name, both in merits.items():
        for (label, key), values in zip(_MEASURES.items(), both.tolist(), strict=True):
            ours[f"{name} {label}"] = dict(zip(map(str, _PASSES), values, strict=True))
            theirs[f"{name} {label}"] = {str(_PASSES[-1]): published[name][_KIND][key]}
    columns = {str(count): Column(f"{count} passes", 3) for count in _TABULATED}
    yield beside("some", "Some of them", "Correlation", columns, (ours, theirs), [_NOTE, note])
    rows = np.column_stack([_PASSES, *np.concatenate(list(merits.values()))]).tolist()
    heads = [Column("Passes", 0), *(Column(label, 3) for label in ours)]
    yield Table("curves", "The curves", heads, rows)


def _merits(fold: Fold) -> Array:
    """Both correlations (rows) for each number of passes, all cut from one sample."""
    (scored,) = fold.evidence().held_out
    lights = np.array(
        [
            sampled
            for images in batches(scored.images)
            for _, sampled in fold.estimator.sample(images, int(_PASSES[-1]))
        ]
    )
    spreads = np.array([spread(lights[:, :count]) for count in _PASSES])
    return np.array(correlations(spreads, scored.errors))
