"""The recipe of `lsmi-unet`, `pwcc-v1` and `pwcc-v2`."""

import math
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor, nn

from ccbench.errors import UserError
from ccbench.estimators.network import weighted_mean
from ccbench.estimators.pixel_wise.pwcc import FILTERED, Pwcc
from ccbench.estimators.pixel_wise.unet import PAPER_SHAPE, Shape, UNet, log_chroma
from ccbench.training.loop import Batch, Plan, fit
from ccbench.training.mixed.sources import Source, source_of
from ccbench.training.options import Options
from ccbench.training.recipes import Job

SMALL_SHAPE = Shape(width=8, depth=5, size=32)
_PAPER_BATCH, _PAPER_EPOCHS, _DECAY_EPOCHS = 32, 2000, 800
_BATCH = 16


@dataclass(frozen=True)
class Techniques:
    """`label_noise` is the standard deviation of a mixture weight's noise, over that weight."""

    tv_weight: float
    label_noise: float
    filtered: str
    paper_learning_rate: float


PUBLISHED = {
    "lsmi-unet": Techniques(0, 0, "none", 5e-4),
    "pwcc-v1": Techniques(2e-4, 0, "light", 5e-4),
    "pwcc-v2": Techniques(2e-3, 0.1, "light", 1e-4),
}


def fit_pwcc(job: Job) -> Pwcc:
    options, run = job.options, job.run
    given = {k: v for k, v in options.given().items() if k in Techniques.__dataclass_fields__}
    techniques = replace(PUBLISHED[job.name], **given)
    if techniques.filtered not in FILTERED:
        raise UserError(f"--filtered is {techniques.filtered!r}. Give {', '.join(FILTERED)}.")
    network = _network(job)
    source = source_of(job.examples, network.shape.size, run.device)
    count = options.batch_size or (_PAPER_BATCH if options.paper else _BATCH)
    plan = plan_of(job.name, options, len(job.examples), count, job.start is not None)
    batch = partial(_batch, source, count, techniques.label_noise)
    if job.start is None:
        _start_at_the_mean(network, batch(torch.Generator().manual_seed(run.seed)))
    fit(network, batch, partial(pwcc_loss, techniques.tv_weight), plan, run)
    return Pwcc(network, techniques.filtered)


def plan_of(name: str, options: Options, images: int, count: int, adapting: bool) -> Plan:
    """On a short schedule all three share a learning rate, since v2's own would not get there."""
    if options.paper:
        steps = options.step_count(images, count, _PAPER_EPOCHS * math.ceil(images / count))
        rate = options.learning_rate or PUBLISHED[name].paper_learning_rate
        return Plan(name, steps, rate, schedule=late_decay, betas=(0.5, 0.999))
    usual = min(max(4 * images, 300), 3000) if adapting else min(max(2 * images, 1000), 10_000)
    rate = options.learning_rate or (2e-3 if adapting else 5e-3)
    return Plan(name, options.step_count(images, count, usual), rate, weight_decay=0.02)


def late_decay(done: float) -> float:
    """Down by 1/800 in each of the last 800 of 2000 epochs, as in the authors' code."""
    decayed = max(0, math.floor(done * _PAPER_EPOCHS) - (_PAPER_EPOCHS - _DECAY_EPOCHS))
    return float((1 - 1 / _DECAY_EPOCHS) ** decayed)


def smoothed_alpha(generator: torch.Generator, alpha: Tensor, label_noise: float) -> Tensor:
    """Equations 8 to 10: mixture weights with noise at every pixel."""
    noise = torch.randn(alpha.shape, generator=generator).to(alpha.device)
    return (alpha * (1 + label_noise * noise)).clamp(0, 1)


def total_variation(maps: Tensor) -> Tensor:
    """Equations 11 and 12, per pixel and for each image, summed over the channels."""
    steps = maps.diff(dim=2).abs().sum((1, 2, 3)) + maps.diff(dim=3).abs().sum((1, 2, 3))
    return steps / (maps.shape[2] * maps.shape[3])


def pwcc_loss(tv_weight: float, network: nn.Module, batch: Batch) -> Tensor:
    """Equation 13. The authors sum the variation over their batch, and so do we at any size."""
    planes, target, valid = batch
    estimate = network(planes)
    squared = ((estimate - target) * valid).square().mean()
    return squared + tv_weight * _PAPER_BATCH * total_variation(estimate).mean()


def _batch(source: Source, count: int, label_noise: float, generator: torch.Generator) -> Batch:
    lit = source(generator, count)
    moved = smoothed_alpha(generator, lit.alpha, label_noise) - lit.alpha
    light = (lit.light + moved * lit.swing[..., None, None]).clamp(min=1e-3)
    return lit.planes, log_chroma(light), lit.valid


@torch.no_grad()
def _start_at_the_mean(network: UNet, batch: Batch) -> None:
    """A short schedule would otherwise be spent on finding the camera's usual light."""
    _, target, valid = batch
    network.last.weight.mul_(0.1)
    network.last.get_parameter("bias").copy_(weighted_mean(target, valid).mean((0, 2, 3)))


def _network(job: Job) -> UNet:
    asked = {k: v for k, v in job.options.given().items() if k in Shape.__dataclass_fields__}
    if job.start:
        network = Pwcc.from_state(job.start.state).network
        if replace(network.shape, **asked) != network.shape:
            raise UserError("A model keeps its width, depth and size. Leave those, or --from, out.")
        return network
    shape = replace(PAPER_SHAPE if job.options.paper else SMALL_SHAPE, **asked)
    if shape.size % shape.step:
        raise UserError(
            f"A network of depth {shape.depth} needs a size that is a multiple of {shape.step}, "
            f"and {shape.size} is not. Change --size or --depth."
        )
    return UNet(shape)
