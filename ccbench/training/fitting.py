"""From a learner and its rows to a model: fit, then calibrate on rows that it was not fitted on."""

import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.estimators.base import Estimator, State
from ccbench.estimators.camera import reference_camera
from ccbench.methods.fitting import calibrated, fit_uncertainty
from ccbench.methods.load import method_of
from ccbench.methods.model_file import Model
from ccbench.methods.own import blaming, own_estimator
from ccbench.methods.registry import find, imported
from ccbench.tables.groups import fold_groups, split_groups
from ccbench.training.examples import Examples
from ccbench.training.learner import Learner
from ccbench.training.recipes import Job
from ccbench.training.seen import seen_rows, training_sets
from ccbench.uncertainty.base import Evidence, HeldOut, Uncertainty

logger = logging.getLogger(__name__)

INNER_FOLDS = 5
MOST_HELD_OUT = 1000

Photos = Mapping[str, Sequence[Path]]


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model and, where it holds only the uncertainty of the user's own estimator, that too."""

    model: Model
    own: Estimator | None = None


def fit_model(learner: Learner, examples: Examples, photos: Photos, checkpoints: Path) -> Fitted:
    """The model's notes hold its error on the held-out rows, and that of its start."""
    recipe = learner.recipe
    camera = reference_camera(examples.matrices)
    converts = recipe is not None and recipe.converts
    rows = examples.seen_by(camera if converts else None)
    files = tuple(file for album in photos.values() for file in album)
    job = Job(
        learner.estimator,
        rows,
        rows.take(slice(0)),
        learner.options,
        learner.start,
        files,
        checkpoints,
    )

    job, estimator, parts = _fit_with_held_out(learner, job)
    held_out = [HeldOut(one, part.images(one.side), part.lights) for one, part in parts]
    evidence = Evidence(held_out, examples.seen_by(camera).lights, camera)
    kinds = learner.kinds if parts else ()
    uncertainties = {kind: _uncertainty(kind, estimator, job, evidence).state() for kind in kinds}
    notes: dict[str, Any] = {"options": learner.options.words()}
    if parts:
        notes["held_out"] = _summary(evidence.errors)
    if parts and learner.start and learner.options.domain == "raw":
        before, part = (
            method_of(learner.start, None, learner.options.device).plain,
            parts[0][1].seen_by(None),
        )
        notes["held_out_before"] = _summary(
            HeldOut(before, part.images(before.side), part.lights).errors
        )
    model = Model(
        estimator=learner.estimator,
        state=estimator.state() if recipe else State({}, {}),
        domain=learner.options.domain,
        training=(
            *(learner.start.training if learner.start else ()),
            *training_sets(examples, photos),
        ),
        uncertainties=uncertainties,
        default_kind=learner.default_kind if kinds else None,
        camera=camera if converts else None,
        notes=notes,
    )
    return Fitted(model, None if learner.own is None else estimator)


def cascade_of(learner: Learner, stages: Sequence[Model]) -> Model:
    return Model(learner.estimator, State({}, {}), stages=tuple(stages))


def learns_from_labels(learner: Learner) -> bool:
    if learner.recipe:
        return not learner.recipe.unsupervised
    return bool(learner.stages) or hasattr(learner.own, "fit")


def _fit_with_held_out(learner: Learner, job: Job) -> tuple[Job, Any, list[tuple[Any, Examples]]]:
    """The final estimator with its job, and estimators each with rows that it has not seen."""
    rows, none = job.examples, job.held_out
    if not learner.options.holdout or not len(rows):
        return job, _fit(learner, job), []
    if not learns_from_labels(learner):
        estimator = _fit(learner, replace(job, examples=none))
        return job, estimator, [(estimator, rows)]
    if learner.recipe and learner.recipe.cross_fit:
        count = int(np.clip(len(np.unique(rows.groups)), 2, INNER_FOLDS))
        folds = fold_groups(rows.groups, count, learner.options.seed)
        inner = (
            replace(job, examples=rows.take(folds != k), checkpoints=None) for k in range(count)
        )
        parts = [(_fit(learner, each), rows.take(folds == k)) for k, each in enumerate(inner)]
        return job, _fit(learner, job), parts
    held = _held_out(learner, rows)
    job = replace(job, examples=rows.take(~held), held_out=rows.take(held))
    logger.info("Fitting on %d images, with %d held out.", len(job.examples), len(job.held_out))
    estimator = _fit(learner, job)
    return job, estimator, [(estimator, job.held_out)]


def _held_out(learner: Learner, rows: Examples) -> np.ndarray:
    """Whole scenes, from the data sets that the start has not trained on, if there are any."""
    fresh = ~seen_rows(learner.start.training if learner.start else (), rows)
    if not fresh.any():
        logger.warning(
            "The model to start from has trained on these images, so the held-out error and the "
            "uncertainty will come out too low. Train --from-scratch for true ones."
        )
        fresh = ~fresh
    share = min(learner.options.holdout, MOST_HELD_OUT / fresh.sum())
    groups = rows.groups[fresh]
    return np.isin(rows.groups, groups[split_groups(groups, share, learner.options.seed)])


def _fit(learner: Learner, job: Job) -> Any:
    if learner.own is not None:
        return _fit_own(learner, job.examples)
    if learner.recipe is None:
        return imported(find(learner.estimator).target)
    return (
        _seeded(imported(learner.recipe.target), job)
        if learner.uses_torch
        else imported(learner.recipe.target)(job)
    )


def _seeded(recipe: Any, job: Job) -> Any:
    import torch

    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(job.options.seed)
        return recipe(job)


def _fit_own(learner: Learner, examples: Examples) -> Estimator:
    """A fresh copy for each fit, so that nothing learnt in one fold reaches another."""
    source = learner.own
    if hasattr(source, "fit"):
        with blaming(learner.name):
            source = source() if isinstance(source, type) else copy.deepcopy(source)
            source.fit(examples.images(own_estimator(source, learner.name).side), examples.lights)
    return own_estimator(source, learner.name)


def _uncertainty(kind: str, estimator: Any, job: Job, evidence: Evidence) -> Uncertainty:
    logger.info("Calibrating %s uncertainty on %d images.", kind, len(evidence.errors))
    if kind != "dual-shot" or not find(job.name).network:
        return fit_uncertainty(job.name, kind, evidence)
    from ccbench.training.networks import fit_error_network

    return calibrated(_seeded(lambda job: fit_error_network(estimator, job), job), evidence)


def _summary(errors: np.ndarray) -> dict[str, float]:
    return {"n": len(errors), "mean": float(errors.mean()), "median": float(np.median(errors))}
