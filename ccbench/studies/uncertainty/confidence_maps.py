"""Appendix A.5, Table A.7: whether a confidence or weight map already tells the uncertainty."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimator
from ccbench.estimators.batches import batches
from ccbench.imaging.image import Image
from ccbench.methods.load import load_method
from ccbench.scoring.errors import Errors
from ccbench.scoring.tracks import light_errors
from ccbench.studies.outcome import Outcome
from ccbench.studies.report import Finding
from ccbench.studies.trained import Fold
from ccbench.studies.uncertainty import grids
from ccbench.studies.uncertainty.published import CORRELATIONS, STATISTICS, TABLE_A7
from ccbench.studies.workspace import Workspace
from ccbench.tables.predictions import Predictions

_UNSUPERVISED = "quasi-unsupervised"
_NOTE = (
    "The paper's are all positive, and ours keep their sign. "
    f"{_UNSUPERVISED} runs as shipped: it learnt from ordinary photos, with no labels."
)


def study(workspace: Workspace) -> Iterator[Finding]:
    unsupervised = load_method(_UNSUPERVISED, workspace.options.device)
    fc4 = workspace.trained("fc4")
    plain, truth = next(iter(fc4.outcomes.values())), fc4.truth
    images = (workspace.dataset.image(id_, unsupervised.side) for id_ in truth.ids)
    lights, weights = _lights_and_statistics(unsupervised, images, "weight")
    errors = light_errors(truth.lights, Predictions(truth.ids, lights))
    ours = {
        "fc4": _outcomes(plain.runs, [_confidence(run) for run in fc4.runs], plain.groups),
        _UNSUPERVISED: _outcomes([errors], [weights], plain.groups),
    }
    note = grids.source(workspace, "Table A.7")
    yield grids.accuracy_table("Estimator", ours, TABLE_A7, note)
    for key in CORRELATIONS:
        yield grids.kind_table(key, "Estimator", ours, TABLE_A7, f"{_NOTE} {note}", STATISTICS)


def _confidence(folds: Sequence[Fold]) -> Array:
    """The statistics of FC4's map of each scored image, from the fold that held it out."""
    statistics = np.empty((sum(len(fold.rows) for fold in folds), len(STATISTICS)))
    for fold in folds:
        (scored,) = fold.evidence().held_out
        _, found = _lights_and_statistics(fold.estimator, scored.images, "confidence")
        statistics[fold.rows] = found
    return statistics


def _lights_and_statistics(
    estimator: Estimator, images: Iterable[Image], name: str
) -> tuple[Array, Array]:
    lights, statistics = [], []
    for batch in batches(images):
        for estimate in estimator.estimate(batch):
            plane = estimate.maps[name].astype(np.float64)
            median, q95 = np.quantile(plane, (0.5, 0.95))
            lights.append(estimate.light)
            statistics.append((plane.mean(), median, plane.std(), q95, plane.max()))
    return np.array(lights), np.array(statistics)


def _outcomes(
    runs: Sequence[Errors], statistics: Sequence[Array], groups: Array
) -> dict[str, Outcome]:
    """With each statistic in turn as the uncertainty."""
    pairs = list(zip(runs, statistics, strict=True))
    return {
        name: Outcome([replace(errors, uncertainty=each[:, at]) for errors, each in pairs], groups)
        for at, name in enumerate(STATISTICS)
    }
