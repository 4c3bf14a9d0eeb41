"""Appendix A.1, Fig. A.7: how well each percentile of the distances foretells the error."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.assembly import uncertainty_of
from ccbench.plots.panels import averaged_lines
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.trained import Fold
from ccbench.studies.uncertainty.published import ESTIMATORS
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Column
from ccbench.uncertainty.agreement import correlations
from ccbench.uncertainty.epistemic import PERCENTILES, Epistemic, landscape

_MERIT = "Mean of |PCC| and |SRCC|"
_NOTE = (
    "The best is read from the scored images, averaged over folds and runs. The chosen ones come "
    "from held-out training images. In the paper, a low percentile beats the nearest light, and "
    "the correlation falls from there on."
)


def study(workspace: Workspace) -> Iterator[Finding]:
    folds = {name: trained.folds for name, trained in workspace.each(ESTIMATORS).items()}
    merits = {name: np.mean([_merit(each) for each in folds[name]], axis=0) for name in folds}
    figure = averaged_lines(PERCENTILES, merits, ("Percentile of the distances", _MERIT))
    yield Picture("percentiles", "Each percentile", figure)

    merits["average"] = np.mean(list(merits.values()), axis=0)
    rows = [
        [
            name,
            int(PERCENTILES[merit.argmax()]),
            *(float(value) for value in (merit[0], merit.max(), merit[-1])),
            ", ".join(f"{_chosen(fold):g}" for fold in folds.get(name, ())) or None,
        ]
        for name, merit in merits.items()
    ]
    places = (f"At {place}" for place in (PERCENTILES[0], "the best", PERCENTILES[-1]))
    columns = [Column("Estimator"), Column("Best"), *(Column(at, 3) for at in places)]
    yield Table("best", _MERIT, [*columns, "Chosen"], rows, [_NOTE])
    curves = np.column_stack([PERCENTILES, *merits.values()]).tolist()
    heads = [Column("Percentile", 0), *(Column(name, 3) for name in merits)]
    yield Table("curves", "The curves", heads, curves)


def _merit(fold: Fold) -> Array:
    evidence = fold.evidence()
    return np.asarray(np.abs(correlations(landscape(evidence), evidence.errors)).mean(axis=0))


def _chosen(fold: Fold) -> float:
    return cast(Epistemic, uncertainty_of(fold.model, "epistemic").kind).percentile
