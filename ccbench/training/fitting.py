"""From a learner and its rows to a model: fit, then calibrate on rows that it was not fitted on."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ccbench.estimators.base import Estimator, State
from ccbench.estimators.camera import reference_camera
from ccbench.methods.fitting import calibrated, fit_uncertainty
from ccbench.methods.load import method_of
from ccbench.methods.model_file import Model
from ccbench.methods.own import fitted, own_estimator
from ccbench.methods.registry import find, imported
from ccbench.tables.truth import Truth
from ccbench.training.examples import Examples
from ccbench.training.held_out import Unseen, error_summary, held_out_rows, inner_folds
from ccbench.training.identity import identity_of
from ccbench.training.inputs import Inputs
from ccbench.training.learner import Learner
from ccbench.training.recipes import Job
from ccbench.training.seen import training_sets
from ccbench.uncertainty.base import Evidence, HeldOut, Uncertainty

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model and, where it holds only the uncertainty of the user's own estimator, that too."""

    model: Model
    own: Estimator | None = None


def fit_model(learner: Learner, inputs: Inputs, checkpoints: Path) -> Fitted:
    """The model's notes hold its error on the held-out rows, and that of its start."""
    camera = reference_camera(inputs.examples.matrices)
    converts = learner.recipe is not None and learner.recipe.converts
    rows = inputs.examples.seen_by(camera if converts else None)
    job = Job(
        name=learner.estimator,
        examples=rows,
        held_out=rows.take(slice(0)),
        options=learner.options,
        start=learner.start,
        photos=tuple(inputs.photo_files),
        checkpoints=checkpoints / identity_of(learner, inputs),
    )
    job, estimator, unseen = _fit_with_held_out(learner, job)
    held_out = [HeldOut(one, part.images(one.side), part.lights) for one, part in unseen]
    evidence = Evidence(held_out, rows.seen_by(camera).lights, camera)
    kinds = learner.kinds if unseen else ()
    if kinds and learner.own is not None and not learner.asked and _gives_maps(held_out[0]):
        kinds = ()
    inherited = learner.start.training if learner.start else ()
    model = Model(
        estimator=learner.estimator,
        state=estimator.state() if learner.recipe else State({}, {}),
        domain=learner.options.domain,
        training=(*inherited, *training_sets(inputs)),
        uncertainties={kind: _calibrate(kind, estimator, job, evidence).state() for kind in kinds},
        default_kind=learner.default_kind if kinds else None,
        camera=rows.camera,
        notes=_held_out_errors(learner, unseen),
    )
    return Fitted(model, None if learner.own is None else estimator)


def cascade_of(learner: Learner, stages: Sequence[Model]) -> Model:
    return Model(learner.estimator, State({}, {}), stages=tuple(stages))


def _fit_with_held_out(learner: Learner, job: Job) -> tuple[Job, Any, list[Unseen]]:
    """The final estimator, the job that made it, and the rows to calibrate on."""
    rows = job.examples
    unmeasured = learner.own is not None and not learner.kinds
    if unmeasured or not learner.options.holdout or not len(rows):
        return job, _fit(learner, job), []
    if not learner.learns_from_labels:
        estimator = _fit(learner, replace(job, examples=job.held_out))
        return job, estimator, [(estimator, rows)]
    if learner.recipe and learner.recipe.cross_fit:
        unseen = [
            (
                _fit(learner, replace(job, examples=rows.take(~held), checkpoints=None)),
                rows.take(held),
            )
            for held in inner_folds(rows, learner.options.seed)
        ]
        return job, _fit(learner, job), unseen
    held = held_out_rows(learner, rows)
    job = replace(job, examples=rows.take(~held), held_out=rows.take(held))
    logger.info("Fitting on %d images, with %d held out.", len(job.examples), len(job.held_out))
    estimator = _fit(learner, job)
    return job, estimator, [(estimator, job.held_out)]


def _fit(learner: Learner, job: Job) -> Any:
    if learner.own is not None:
        return _fit_own(learner, job.examples)
    if learner.recipe is None:
        return imported(find(learner.estimator).target)
    recipe = imported(f"training.{learner.recipe.target}")
    return _seeded(recipe, job) if learner.uses_torch else recipe(job)


def _seeded(recipe: Callable[[Job], Any], job: Job) -> Any:
    """With PyTorch's generator seeded, and the caller's own sequence left as it was."""
    import torch

    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(job.options.seed)
        return recipe(job)


def _fit_own(learner: Learner, examples: Examples) -> Estimator:
    source = learner.own
    if learner.learns_from_labels:
        truths = (examples.pool.truths[owner] for owner in examples.owners)
        maps = map(Truth.map_of, truths, examples.ids)
        images = partial(examples.images, copies=True)
        source = fitted(source, learner.name, images, examples.lights, maps)
    return own_estimator(source, learner.name)


def _gives_maps(held_out: HeldOut) -> bool:
    """Only its answer tells this of the user's own method. The kinds all score one light."""
    return bool(held_out.estimator.estimate([held_out.images[0]])[0].light.ndim == 3)


def _calibrate(kind: str, estimator: Any, job: Job, evidence: Evidence) -> Uncertainty:
    logger.info("Calibrating %s uncertainty on %d images.", kind, len(evidence.errors))
    if kind != "dual-shot" or not find(job.name).network:
        return fit_uncertainty(job.name, kind, evidence)
    from ccbench.training.networks import fit_error_network

    return calibrated(_seeded(partial(fit_error_network, estimator), job), evidence)


def _held_out_errors(learner: Learner, unseen: Sequence[Unseen]) -> dict[str, Any]:
    """None for a model of finished photos, which the raw rows cannot judge."""
    if not unseen or learner.options.domain != "raw" or learner.own is not None:
        return {}
    notes = {"held_out": error_summary(unseen)}
    # A model that a new one is only built around is no earlier state of it.
    if learner.start and find(learner.start.estimator).target == find(learner.estimator).target:
        start = method_of(learner.start, None, learner.options.device).plain
        notes["held_out_before"] = error_summary(
            [(start, rows.seen_by(None)) for _, rows in unseen]
        )
    return notes
