"""Training for raw images: from nothing, or adapting a trained model to other cameras."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ccbench.color.arrays import Array
from ccbench.estimators.chroma_density.cameras import Acquaintance, Cameras
from ccbench.estimators.chroma_density.cues import CueNetwork
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.estimators.chroma_density.network import DensityNetwork
from ccbench.training.density.calibrating import factors
from ccbench.training.density.objective import density_loss
from ccbench.training.density.scenes import (
    ANY_CAMERA,
    OWN_CAMERA,
    Scenes,
    Variety,
    as_other_cameras,
)
from ccbench.training.density.schedule import plan_of
from ccbench.training.density.whites import fit_cameras
from ccbench.training.loop import fit
from ccbench.training.recipes import Job

_SEVERAL_CAMERAS = 3
_ENOUGH_LABELS = 350
"""Fewer adapt a model at a lower rate, or it would learn them by heart."""
_NEW_CAMERA = Variety(white=(0.06, 0.04))
"""Held-out images of the training cameras, so varied, stand for a camera that was never seen."""
_NEW_SCENES = 1.15
"""Such a camera also shows other kinds of scene, and errs by this much more than the stand-in."""


def fit_raw(job: Job, start: ChromaDensity | None) -> ChromaDensity:
    run, count = job.run, len(job.examples)
    model = start or ChromaDensity(CueNetwork("raw"))
    network = model.network.to(run.device)
    cameras = fit_cameras(job.examples, network if start else None)
    scenes = Scenes.of(job.examples, cameras, run.device)
    variety = ANY_CAMERA if len(cameras.stated) >= _SEVERAL_CAMERAS else OWN_CAMERA
    if start:
        rate = 8e-4 * float(np.clip(count / _ENOUGH_LABELS, 0.25, 1))
        plan, batch = plan_of(job, count, steps=int(np.clip(count, 40, 1500)), learning_rate=rate)
    else:
        plan, batch = plan_of(job, count, steps=max(2 * count // 3, 600), learning_rate=6e-3)
    loss = partial(density_loss, "raw")
    fit(network, partial(scenes.batch, count=batch, variety=variety), loss, plan, run)
    calibration = model.calibration.copy()
    calibration[Acquaintance.TRAINED_ON] = calibration[Acquaintance.MATRIX]
    if len(job.held_out):
        calibration = _calibration(job, network, cameras, calibration)
    return ChromaDensity(network, cameras, calibration)


def _calibration(job: Job, network: DensityNetwork, cameras: Cameras, before: Array) -> Array:
    scenes = Scenes.of(job.held_out, cameras, job.run.device)
    listed = [cameras.white(matrix)[0] for matrix in job.held_out.matrices]
    whites = scenes.lights.new_tensor(np.array(listed))
    generator = torch.Generator().manual_seed(job.options.seed)

    def batches(acquaintance: Acquaintance) -> Iterator[tuple[Tensor, ...]]:
        for rows in torch.arange(len(scenes)).split(32):
            planes, lights = scenes.planes[rows].float(), scenes.lights[rows]
            known = torch.full((len(rows),), acquaintance != Acquaintance.NO_MATRIX)
            if acquaintance != Acquaintance.TRAINED_ON:
                planes, lights = as_other_cameras(generator, planes, lights, known, _NEW_CAMERA)
            yield planes, known.to(lights), lights, whites[rows]

    margins = np.ones_like(before)
    margins[: Acquaintance.TRAINED_ON, 0] = _NEW_SCENES
    bare = before / margins
    return margins * [factors(network, batches(each), bare[each]) for each in Acquaintance]
