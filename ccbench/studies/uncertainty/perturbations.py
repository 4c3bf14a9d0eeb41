"""Appendix A.1, Fig. A.6: how well each of the 629 casts foretells the error, and those chosen."""

import logging
from collections.abc import Iterator
from typing import cast

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.assembly import uncertainty_of
from ccbench.plots.landscape import chosen_points, landscapes
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.trained import Fold
from ccbench.studies.uncertainty.published import ESTIMATORS
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Cell, Column
from ccbench.uncertainty.agreement import correlations
from ccbench.uncertainty.aleatoric import FORMS, PERTURBATIONS, STEP, Aleatoric, landscape

logger = logging.getLogger(__name__)

_SHOWN = "corrected-moments-ss"
_MOST_IMAGES = 200
_PLACE = (Column("ARC x", 1), Column("ARC y", 1))
_LANDSCAPE_NOTE = (
    f"Absolute correlations on at most {_MOST_IMAGES} scored images of each fold, averaged over "
    "the first run's folds. The literal form is the paper's. Nothing is chosen from this landscape."
)
_CHOSEN_NOTE = (
    "Chosen on held-out training images. Cyan has a negative x, and red a positive one. The paper "
    "finds mostly pale casts: cyan on Gehler-Shi, and cyan or red on SimpleCube++."
)


def study(workspace: Workspace) -> Iterator[Finding]:
    merits = np.mean([_merits(fold) for fold in workspace.trained(_SHOWN).runs[0]], axis=0)
    titles = [f"{measure}, {form}" for form in FORMS for measure in ("PCC", "SRCC")]
    maps = dict(zip(titles, merits, strict=True))
    figure = landscapes(PERTURBATIONS, STEP, maps, "Absolute correlation with the error")
    yield Picture("landscape", f"Every cast, for {_SHOWN}", figure)
    columns = [*_PLACE, *(Column(title, 3) for title in titles)]
    rows = np.column_stack([PERTURBATIONS, *merits]).tolist()
    yield Table("casts", "The correlation of each cast", columns, rows, [_LANDSCAPE_NOTE])
    yield from _chosen(workspace)


def _merits(fold: Fold) -> Array:
    """Both correlations of both forms (rows) for each cast (columns)."""
    logger.info("%s, %s: trying %d casts", _SHOWN, fold.part.name, len(PERTURBATIONS))
    evidence = fold.evidence().sample(_MOST_IMAGES)
    by_form = [correlations(scores, evidence.errors) for scores in landscape(evidence)]
    return np.abs(np.concatenate(by_form))


def _chosen(workspace: Workspace) -> Iterator[Finding]:
    casts: dict[str, Array] = {}
    rows: list[list[Cell]] = []
    for name, trained in workspace.each(ESTIMATORS).items():
        folds = trained.folds
        kinds = [cast(Aleatoric, uncertainty_of(fold.model, "aleatoric").kind) for fold in folds]
        casts[name] = np.array([kind.cast for kind in kinds])
        rows += [
            [name, fold.part.name, kind.form, *kind.cast, float(np.hypot(*kind.cast))]
            for fold, kind in zip(folds, kinds, strict=True)
        ]
    title = "The cast that each model chose"
    yield Picture("chosen", title, chosen_points(PERTURBATIONS, STEP, casts))
    columns = [*map(Column, ("Estimator", "Part", "Form")), *_PLACE, Column("From grey", 1)]
    yield Table("chosen", f"{title}, in degrees", columns, rows, [_CHOSEN_NOTE])
