"""Which method predicts which rows, when it or its uncertainty is fitted on a folder's own labels.

No row's truth reaches its own prediction: labels come from the training rows, or from the other
folds. Private rows lend none.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.data.dataset import Dataset
from ccbench.errors import UserError
from ccbench.estimators.camera import reference_camera, sensor_conversion
from ccbench.methods.fitting import fit_uncertainty, with_uncertainty
from ccbench.methods.load import load_method
from ccbench.methods.method import Method
from ccbench.methods.own import fitted
from ccbench.methods.registry import ANY, ESTIMATORS
from ccbench.pipeline.reading import LazyImages
from ccbench.tables.groups import groups_of, split_groups
from ccbench.tables.truth import Truth
from ccbench.uncertainty.base import Evidence, HeldOut, Uncertainty

log = logging.getLogger(__name__)

TRAINING_ROWS = "training rows"

_FEWEST_LABELS = 2
_MOST_IMAGES = 600
_KEPT_BACK = 0.2


@dataclass(frozen=True, eq=False)
class Share:
    """Some ids and their method.

    Attributes:
        protocol: says which of the folder's labels it has seen.
        uncertainty: what it learnt from them.
    """

    ids: Sequence[str]
    method: Method
    protocol: str | None = None
    uncertainty: Uncertainty | None = None


def shares_of(dataset: Dataset, ids: Sequence[str], method: Method) -> list[Share]:
    """One share with the method as it is, unless the folder's labels can improve on it."""
    truth = dataset.truth
    if method.provisional and method.kind in ANY and truth is not None and truth.lights.ndim == 2:
        shares = (_by_fold if tuple(ids) == dataset.ids else _by_split)(dataset, truth, ids, method)
        if shares:
            return shares
    if method.provisional and method.base not in ESTIMATORS:
        log.info(
            "%s: the uncertainty is not calibrated to degrees. For that, give gt.csv a fold "
            "column, or a split column with train rows.",
            method.name,
        )
    return [Share(ids, method)]


def fitted_shares(own: Any, dataset: Dataset, ids: Sequence[str], method: Method) -> list[Share]:
    """The user's estimator, fitted on the training rows less those that calibrate its kind."""
    truth = dataset.labels()
    train = truth.take(truth.in_split("train"))
    if not len(train) or not set(train.ids).isdisjoint(ids):
        raise UserError(
            f"{dataset.folder}: --fit needs rows whose split is train, and other images to "
            "predict. Add a split column to gt.csv, or cross-validate with `ccbench evaluate`."
        )
    if truth.lights.ndim != 2:
        raise UserError(
            f"{dataset.folder}: --fit takes one light or one map an image, not two lights."
        )
    kept = np.zeros(len(train), dtype=bool)
    if method.kind:
        kept = split_groups(groups_of(train), _KEPT_BACK, seed=0)
    rows, name = train.take(~kept), method.plain.name
    log.info("Fitting on %d images, with %d held out.", len(rows), kept.sum())
    images = partial(LazyImages, dataset, list(rows.ids))
    learnt = fitted(own, name, images, unit(rows.lights), map(rows.map_of, rows.ids))
    method = replace(load_method(learnt, uncertainty=method.kind), name=method.name)
    if not method.kind:
        return [Share(ids, method, TRAINING_ROWS)]
    held_out = [_held_out(dataset, train.take(kept), method)]
    evidence = Evidence(held_out, *_in_one_camera(dataset, train))
    return [_refitted(ids, method, evidence, TRAINING_ROWS)]


def _by_split(dataset: Dataset, truth: Truth, ids: Sequence[str], method: Method) -> list[Share]:
    train = truth.in_split("train")
    if train.sum() < _FEWEST_LABELS:
        return []
    log.info("Fitting %s uncertainty on the %d training rows.", method.kind, train.sum())
    held_out = [_held_out(dataset, truth.take(train), method)]
    evidence = Evidence(held_out, *_in_one_camera(dataset, truth.take(train)))
    return [_refitted(ids, method, evidence, TRAINING_ROWS)]


def _by_fold(dataset: Dataset, truth: Truth, ids: Sequence[str], method: Method) -> list[Share]:
    folds, lent = truth.columns.get("fold"), ~truth.in_split("private")
    if folds is None:
        return []
    names = list(dict.fromkeys(folds))
    if any((lent & (folds != name)).sum() < _FEWEST_LABELS for name in names):
        return []
    log.info("Fitting %s uncertainty for each fold on the other folds.", method.kind)
    parts = {
        name: _held_out(dataset, truth.take(lent & (folds == name)), method)
        for name in dict.fromkeys(folds[lent])
    }
    shares = []
    for name in names:
        others = [part for other, part in parts.items() if other != name]
        evidence = Evidence(others, *_in_one_camera(dataset, truth.take(lent & (folds != name))))
        shares.append(_refitted(list(compress(ids, folds == name)), method, evidence, "folds"))
    return shares


def _refitted(ids: Sequence[str], method: Method, evidence: Evidence, protocol: str) -> Share:
    assert method.kind is not None
    uncertainty = fit_uncertainty(method.base, method.kind, evidence)
    return Share(ids, with_uncertainty(method, uncertainty), protocol, uncertainty)


def _held_out(dataset: Dataset, truth: Truth, method: Method) -> HeldOut:
    stride = -(-len(truth) // _MOST_IMAGES)
    images = LazyImages(dataset, list(truth.ids[::stride]), method.side)
    return HeldOut(method.plain, images, truth.lights[::stride])


def _in_one_camera(dataset: Dataset, truth: Truth) -> tuple[Array, Array | None]:
    """The labels in the RGB of their reference camera, and that camera."""
    matrices = [dataset.matrix(id_) for id_ in truth.ids]
    camera = reference_camera(matrices)
    gains = np.array([sensor_conversion(matrix, camera).diagonal() for matrix in matrices])
    return truth.lights * gains, camera
