"""The trainings that these studies share, and scoring other estimators on the same folds."""

from collections.abc import Callable, Sequence
from typing import Any

from ccbench.data.catalogue import Publication
from ccbench.data.mixed.lsmi import LSMI
from ccbench.estimators.base import Estimator
from ccbench.estimators.batches import batches
from ccbench.scoring.errors import Errors
from ccbench.scoring.pixel_wise import measure_maps
from ccbench.studies.outcome import Outcome
from ccbench.studies.spreading import Order
from ccbench.studies.trained import Fold, Trained
from ccbench.studies.workspace import Workspace
from ccbench.tables.maps import MapPrediction

BASELINE = "lsmi-unet"
MEAN = "recovery.mean"
MEASURES = (MEAN, "recovery.median", "recovery.worst25", "recovery.best25")


def order(workspace: Workspace, name: str, **changes: Any) -> Order:
    """From random weights: the shipped ones have already met the techniques under test."""
    anew = workspace.options.start is None
    return workspace.order(name, from_scratch=anew, holdout=0.0, **changes)


def rescored(training: Trained, estimator_of: Callable[[Fold], Estimator]) -> Outcome:
    """With another estimator in the place of each fold's."""

    def errors(folds: Sequence[Fold]) -> Errors:
        maps: dict[str, MapPrediction] = {}
        for fold in folds:
            estimator, test = estimator_of(fold), fold.part.test
            found = (e for b in batches(test.images(estimator.side)) for e in estimator.estimate(b))
            lights = (e.light if e.light.ndim == 3 else e.light[None, None] for e in found)
            maps.update(zip(test.ids, map(MapPrediction, lights), strict=True))
        return measure_maps(training.truth, lambda id_, size: maps[id_])

    return Outcome([errors(folds) for folds in training.runs], training.outcomes[""].groups)


def source(publication: Publication | None) -> str:
    """The note that says whose images each figure is from."""
    theirs = "The paper's figures are from 112 two-light Galaxy images of LSMI."
    return theirs if publication == LSMI else f"Ours are not from LSMI. {theirs}"
