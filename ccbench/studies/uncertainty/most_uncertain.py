"""Fig. 2: the images on which each estimator is least sure, by its best-correlated uncertainty."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ccbench.imaging.preview import image_preview
from ccbench.plots.gallery import gallery
from ccbench.studies.outcome import Outcome
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.uncertainty.published import ESTIMATORS
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Cell, Column

_SHOWN = 5
_SIDE = 320
_LONGEST_CAPTION = 24
_COLUMNS = ("Method", "Image", Column("Uncertainty", 2), Column("Error", 2), "Among the worst %")
_NOTE = (
    "From the first run, in degrees. The pictures are balanced by their true light. The paper "
    "finds mostly large surfaces of one colour, and mostly among the largest errors."
)


def study(workspace: Workspace) -> Iterator[Finding]:
    rows: list[list[Cell]] = []
    pictures = {}
    for name, trained in workspace.compared(ESTIMATORS).items():
        kind = _best_correlated(trained.outcomes)
        errors, strip = trained.outcomes[kind].runs[0], []
        assert errors.uncertainty is not None
        for row in np.argsort(-errors.uncertainty, kind="stable")[:_SHOWN]:
            id_, error = errors.ids[row], float(errors.recovery[row])
            worst = math.ceil(100 * np.count_nonzero(errors.recovery >= error) / len(errors))
            rows.append([f"{name}+{kind}", id_, float(errors.uncertainty[row]), error, worst])
            picture = image_preview(workspace.dataset.image(id_, _SIDE), trained.truth.lights[row])
            strip.append((picture, f"{id_[-_LONGEST_CAPTION:]}\n{error:.1f}°, worst {worst}%"))
        pictures[f"{name}\n+{kind}"] = strip
    yield Picture("images", "The least sure first", gallery(pictures))
    yield Table("errors", "Their errors", _COLUMNS, rows, [_NOTE])


def _best_correlated(outcomes: Mapping[str, Outcome]) -> str:
    pearson = {kind: outcome.figures["uncertainty.pcc"] for kind, outcome in outcomes.items()}
    return max(pearson, key=lambda kind: pearson[kind] or -math.inf)
