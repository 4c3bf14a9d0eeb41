"""The recipe of `local-density`: the local network, then the fusion, then the calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.errors import UserError
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.estimators.chroma_density.grid import chroma
from ccbench.estimators.local_density.cues import SIZE
from ccbench.estimators.local_density.estimator import LocalDensity
from ccbench.estimators.local_density.fusion import Findings, Fused, findings_of
from ccbench.estimators.local_density.network import Local
from ccbench.estimators.network import weighted_mean
from ccbench.estimators.pixel_wise.planes import halved
from ccbench.methods.model_file import read_model
from ccbench.methods.registry import shipped_file
from ccbench.training.density.pictures import Pictures
from ccbench.training.density.recipe import fit_density
from ccbench.training.examples import Examples
from ccbench.training.loop import Batch, Plan, fit
from ccbench.training.mixed.calibrating import calibrated
from ccbench.training.mixed.finished import MadePhotos
from ccbench.training.mixed.lit import Lit
from ccbench.training.mixed.sources import Source, has_maps, source_of
from ccbench.training.recipes import Job

_WHOLE = "chroma-density"
_BATCH = 16
_FUSION_BATCH, _FUSION_SCENES = 64, 3200
_GREY_SHARE = 0.3


def fit_local_density(job: Job) -> LocalDensity:
    """A `chroma-density` model to start from is kept as it is; without one, it is trained first."""
    model, adapting = _start(job)
    options, run, images = job.options, job.run, len(job.examples) + len(job.photos)
    model.to(run.device)
    # Made scenes flatter the networks, so the help that they need on real ones is not learnt.
    made_raw = options.domain == "raw" and not has_maps(job.examples).any()
    model = replace(model, grey_share=_GREY_SHARE if made_raw else 0.0)
    photos, held_photos = job.photo_parts
    source, count = _source(job, job.examples, photos), options.batch_size or _BATCH
    usual = np.clip(4 * images, 300, 3000) if adapting else np.clip(2 * images, 1000, 10_000)
    steps = options.step_count(images, count, int(usual))
    rate = options.learning_rate or (2e-3 if adapting else 6e-3)
    plan = Plan(job.name, steps, rate, weight_decay=0.05, clip=2.0)
    fit(model.local, lambda generator: _targets(source(generator, count)), _local_loss, plan, run)
    _fit_fusion(model, source, min(steps, _FUSION_SCENES), job)
    if not len(job.held_out) and not held_photos:
        return model
    return calibrated(model, job, _source(job, job.held_out, held_photos))


def _start(job: Job) -> tuple[LocalDensity, bool]:
    """The model to train, and whether its local network has been trained before.

    A raw model is a start for photos too, with the shipped `chroma-density` for photos in it.
    """
    domain = job.options.domain
    if domain == "raw" and (job.photos or not len(job.examples)):
        raise UserError(
            "A model for raw images learns from labelled data sets alone. Give each folder a "
            "gt.csv or light maps or, to train on finished photos, give --domain photo."
        )
    if job.start is None:
        return LocalDensity.around(fit_density(replace(job, name=_WHOLE))), False
    state, is_local = job.start.state, job.start.estimator == job.name
    if job.start.domain == domain and is_local:
        return LocalDensity.from_state(state), True
    if job.start.domain == domain:
        with torch.random.fork_rng([]):  # the new networks start alike around any model
            whole = ChromaDensity.from_state(state)
        return LocalDensity.around(whole), False
    if domain == "raw" or not is_local:
        raise UserError(f"The model to start from is not for the domain {domain}. Check --domain.")
    whole = ChromaDensity.from_state(read_model(shipped_file(_WHOLE, domain)).state)
    raw = LocalDensity.from_state(state)
    return replace(LocalDensity.around(whole, raw.design), local=raw.local), True


def _source(job: Job, examples: Examples, photos: Sequence[Path]) -> Source:
    if job.options.domain == "raw":
        return source_of(examples, SIZE, job.run.device)
    return MadePhotos(Pictures.of(photos, examples, job.run.device)).batch


def _fit_fusion(model: LocalDensity, source: Source, scenes: int, job: Job) -> None:
    batches = _findings(model, source, scenes, job.run.seed)
    found = [torch.cat(parts) for parts in zip(*batches, strict=True)]
    plan = Plan(f"{job.name}-fusion", scenes // 4 + 1, 1e-2, weight_decay=0.1)
    loss = partial(_fusion_loss, model.grey_share)
    fit(model.fusion, partial(_some_rows, found), loss, plan, job.run)


def _targets(lit: Lit) -> Batch:
    """The planes and `known`, then each cell's light and weight, and whether the light varies."""
    valid = halved(lit.valid)
    light = chroma(halved(lit.light * lit.valid) + 1e-9)
    mixed = (light - weighted_mean(light, valid)).square().sum(1, keepdim=True)
    return (
        lit.planes,
        lit.known,
        light,
        valid,
        (weighted_mean(mixed, valid) > 1e-5).flatten().float(),
    )


def _distance(differences: Tensor) -> Tensor:
    return (differences.square().sum(1, keepdim=True) + 1e-4).sqrt()


def _uneven(differences: Tensor, valid: Tensor) -> Tensor:
    return _distance(differences - weighted_mean(differences, valid))


def _light_loss(estimate: Tensor, light: Tensor, valid: Tensor) -> Tensor:
    """The error, and that of the variation alone."""
    missed = estimate - light
    return weighted_mean(10 * _distance(missed) + 5 * _uneven(missed, valid), valid).mean()


def _doubt_loss(answer: Local | Fused, light: Tensor, valid: Tensor, mixed: Tensor) -> Tensor:
    """The likelihood of the doubt, and that of the odds."""
    surprise = _distance(answer.light.detach() - light) / answer.doubt + answer.doubt.log()
    odds = functional.binary_cross_entropy_with_logits(answer.odds, mixed)
    return 0.2 * (weighted_mean(surprise, valid).mean() + odds)


def _local_loss(network: nn.Module, batch: Batch) -> Tensor:
    """The patterns are also held to the variation by themselves."""
    planes, known, light, valid, mixed = batch
    answer = network(planes, known)
    patterns = weighted_mean(_uneven(answer.patterned - light, valid), valid).mean()
    doubts = _doubt_loss(answer, light, valid, mixed)
    return _light_loss(answer.light, light, valid) + doubts + 4 * patterns


def _fusion_loss(grey_share: float, fusion: nn.Module, batch: Batch) -> Tensor:
    """The light is judged before the average, which it would otherwise learn to undo."""
    *found, light, valid, mixed = batch
    answer = fusion(Findings(*found), grey_share)
    return _light_loss(answer.learnt, light, valid) + _doubt_loss(answer, light, valid, mixed)


@torch.no_grad()
def _findings(model: LocalDensity, source: Source, scenes: int, seed: int) -> Iterator[Batch]:
    """With their targets, at every fourth cell, which is enough to weigh whole maps."""
    generator = torch.Generator().manual_seed(seed)
    for _ in range(scenes // _BATCH + 1):
        planes, known, *targets = _targets(source(generator, _BATCH))
        found = findings_of(model.whole.network, model.local, (planes, planes), known)
        yield tuple(each[..., ::2, ::2] if each.ndim == 4 else each for each in (*found, *targets))


def _some_rows(tensors: list[Tensor], generator: torch.Generator) -> Batch:
    rows = torch.randint(len(tensors[0]), (_FUSION_BATCH,), generator=generator)
    return tuple(each[rows] for each in tensors)
