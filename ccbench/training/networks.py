"""Training FC4 and Convolutional Mean: plain, single-shot, and the second, dual-shot network."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ccbench.color.arrays import Array
from ccbench.color.spaces import daylight_white
from ccbench.errors import UserError
from ccbench.estimators.network import (
    SMALLEST_SIZE,
    Framing,
    LightNetwork,
    NetworkEstimator,
    Output,
)
from ccbench.methods.registry import find, imported
from ccbench.training.examples import Examples
from ccbench.training.imagenet import load_imagenet
from ccbench.training.loop import Batch, fit
from ccbench.training.losses import LossWeights, angle, single_shot_loss, uncertainty_loss
from ccbench.training.presets import Preset, plan_of, preset_of
from ccbench.training.recipes import Job
from ccbench.training.samples import Samples
from ccbench.uncertainty.dual_network import DualShotNetwork

Objective = Callable[[Output, Batch], Tensor]

_JOINT_CORRELATION = 1.0
"""At the paper's weight, a network earns its correlation by erring where it says that it will."""


def fit_network(job: Job) -> NetworkEstimator:
    """The recipe of `fc4`, `conv-mean` and their single-shot forms."""
    entry = find(job.name)
    estimator_type: type[NetworkEstimator] = imported(entry.target)
    preset = preset_of(job.name, job.options, adapting=job.start is not None)
    network = starting_network(estimator_type, job, preset.size)
    white = np.ones(3) if job.options.paper else _white(job.examples)
    lesson = _Lesson(
        job, preset, Samples.of(job.examples, Framing(network.size, white), job.run.device)
    )
    if "single-shot" not in entry.kinds:
        lesson.teach(job.name, network, lambda output, batch: angle(output.light, batch[1]).mean())
        return estimator_type(network, white)

    weights = LossWeights.of(job.options, _JOINT_CORRELATION)

    def joint(output: Output, batch: Batch) -> Tensor:
        return single_shot_loss(output.light, output.score, batch[1], weights)

    lesson.teach(job.name, network, joint)
    network.requires_grad_(False).get_submodule("score").requires_grad_(True)
    lesson.teach(f"{job.name} last layer", network, joint, preset.last_layer)
    return estimator_type(network.requires_grad_(True), white, scored=True)


def fit_error_network(first: NetworkEstimator, job: Job) -> DualShotNetwork:
    """A second network that learns the first one's error on the same augmented images."""
    preset = preset_of(job.name, job.options, adapting=True)
    lesson = _Lesson(job, preset, Samples.of(job.examples, first.framing, job.run.device))
    weights = LossWeights.of(job.options)
    if job.options.paper:
        second = starting_network(type(first), job, first.framing.size)
    else:
        second = copy.deepcopy(first.network)

    def follows_error(output: Output, batch: Batch) -> Tensor:
        with torch.no_grad():
            errors = angle(first.network(batch[0]).light, batch[1])
        return uncertainty_loss(output.score, errors, weights)

    lesson.teach(f"{job.name} dual-shot", second, follows_error, preset.second_network)
    return DualShotNetwork(type(first)(second, first.framing.white, scored=True))


@dataclass(frozen=True, eq=False)
class _Lesson:
    job: Job
    preset: Preset
    samples: Samples

    def teach(self, name: str, network: nn.Module, objective: Objective, share: float = 1) -> None:
        """Train for a share of the preset's steps. The paper keeps the best epoch's weights."""
        job, preset = self.job, self.preset
        plan = plan_of(name, preset, job.options, len(self.samples))
        fit(
            network,
            lambda generator: self.samples.batch(generator, preset.batch_size, preset.augmentation),
            lambda module, batch: objective(module(batch[0]), batch),
            replace(plan, steps=math.ceil(share * plan.steps)),
            job.run,
            (lambda module: self._unaugmented(module, objective)) if job.options.paper else None,
        )

    def _unaugmented(self, network: nn.Module, objective: Objective) -> float:
        """The loss over the training images as they are."""
        count = self.preset.batch_size
        parts = zip(self.samples.planes.split(count), self.samples.lights.split(count), strict=True)
        batches = ((planes.float(), lights) for planes, lights in parts)
        total = sum(float(objective(network(each[0]), each)) * len(each[0]) for each in batches)
        return total / len(self.samples)


def starting_network(estimator_type: type[NetworkEstimator], job: Job, size: int) -> LightNetwork:
    if job.start is not None:
        network = estimator_type.from_state(job.start.state).network
        if (job.options.size or job.options.paper) and size != network.size:
            raise UserError(
                f"The model to start from sees {network.size} pixels a side, not {size}. "
                f"Give --size {network.size}, or train --from-scratch."
            )
        return network
    if size < SMALLEST_SIZE:
        raise UserError(f"--size is {size}. {job.name} needs at least {SMALLEST_SIZE}.")
    network = estimator_type.architecture(size)
    network.initialise()
    if job.options.imagenet:
        load_imagenet(network, Path(job.options.imagenet).expanduser())
    return network


def _white(examples: Examples) -> Array:
    """The camera's daylight white. For an unknown camera, the median light is near enough."""
    if examples.camera is None:
        return np.maximum(np.median(examples.lights, axis=0), 1e-3)
    return daylight_white(examples.camera)
