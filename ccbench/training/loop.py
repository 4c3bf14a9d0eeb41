"""The training loop that every network uses.

All chance in a step, in the batch and in dropout alike, follows from the seed and the step's
number. A run that resumes from a checkpoint therefore ends where an unbroken one would.
"""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ccbench.errors import UserError
from ccbench.estimators.tensors import Network
from ccbench.training import distributed
from ccbench.training.checkpoint import Progress, Weights, fingerprint
from ccbench.training.meter import Meter

logger = logging.getLogger(__name__)

Batch = tuple[Tensor, ...]
MakeBatch = Callable[[torch.Generator], Batch]
Loss = Callable[[nn.Module, Batch], Tensor]

CHECKPOINT_SECONDS = 30.0


def constant(done: float) -> float:
    return 1.0


def cosine(done: float) -> float:
    """Up in a line over the first twentieth of the run, then down half a cosine."""
    return min(1.0, 0.02 + 20 * done) * (1 + math.cos(math.pi * done)) / 2


@dataclass(frozen=True)
class Plan:
    """How one network is optimised, with Adam.

    Attributes:
        name: labels the progress and names the checkpoint: unique within a recipe.
        schedule: from the share of the steps done to a factor on the learning rate.
        decoupled: weight decay as in AdamW; otherwise it is an L2 penalty, as in Adam.
        clip: the largest norm of the gradient.
        select_every: the steps between calls of `fit`'s `select`.
    """

    name: str
    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    schedule: Callable[[float], float] = field(default=cosine, repr=False)
    betas: tuple[float, float] = (0.9, 0.999)
    decoupled: bool = True
    clip: float | None = None
    select_every: int = 100


@dataclass(frozen=True)
class Run:
    """Where and with which seed training happens. Without `checkpoints` it cannot resume."""

    seed: int = 0
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    checkpoints: Path | None = None


def fit(
    module: Network,
    make_batch: MakeBatch,
    loss: Loss,
    plan: Plan,
    run: Run,
    select: Callable[[Network], float] | None = None,
) -> Network:
    """Train the parameters of `module` that require a gradient, and return it ready to use.

    Args:
        make_batch: draws from the CPU generator that it is given, and returns tensors on the
            run's device, each with a row per example. Under torchrun, every process makes the
            same batch and learns from its own share of the rows.
        loss: calls the module that it is given, which may be a wrapper, on a batch.
        select: scores the module; the weights that scored lowest are the result.
    """
    module.to(run.device)
    optimizer = _optimizer(module, plan)
    progress = Progress(module, optimizer)
    path = run.checkpoints / f"{plan.name}.safetensors" if run.checkpoints else None
    with _own_generators(run.device):
        identity = fingerprint(f"{plan} {run.seed}", module, make_batch(_seeded(run, 0)))
        if path and progress.restore(path, identity):
            logger.info("%s: resuming at step %d of %d", plan.name, progress.step, plan.steps)
        learner = distributed.wrap(module)
        meter = Meter(plan.name, progress.step, plan.steps)
        saved = time.monotonic()
        while progress.step < plan.steps:
            batch = distributed.share(make_batch(_seeded(run, progress.step)))
            meter.add(_step(learner, batch, loss, plan, progress, run.device))
            last = progress.step == plan.steps
            if select and (last or progress.step % plan.select_every == 0):
                with torch.no_grad():
                    progress.offer(select(module.eval()))
            if last or time.monotonic() - saved >= CHECKPOINT_SECONDS:
                _check_finite(plan.name, progress.result())
                if path and distributed.is_leader():
                    progress.save(path, identity)
                saved = time.monotonic()
    module.load_state_dict(progress.result())
    return module.eval()


@contextmanager
def _own_generators(device: torch.device) -> Iterator[None]:
    """Makes the run's GPU the current one, and leaves the caller's random numbers as they were."""
    gpus = [device] if device.type == "cuda" else []
    with torch.cuda.device(device) if gpus else nullcontext(), torch.random.fork_rng(gpus):
        yield


def _check_finite(name: str, weights: Weights) -> None:
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise UserError(
            f"{name}: training diverged. Lower --learning-rate, or check the images and labels."
        )


def _optimizer(module: nn.Module, plan: Plan) -> torch.optim.Optimizer:
    parameters = [parameter for parameter in module.parameters() if parameter.requires_grad]
    adam = torch.optim.AdamW if plan.decoupled else torch.optim.Adam
    return adam(
        parameters, plan.learning_rate, plan.betas, weight_decay=plan.weight_decay, fused=True
    )


def _seeded(run: Run, step: int) -> torch.Generator:
    """Seed dropout for this step, and return the generator of its batch."""
    for_batch, for_dropout = np.random.SeedSequence([run.seed, step]).generate_state(2).tolist()
    torch.default_generator.manual_seed(for_dropout + distributed.rank())
    if run.device.type == "cuda":
        torch.cuda.manual_seed(for_dropout + distributed.rank())
    return torch.Generator().manual_seed(for_batch)


def _step(
    learner: nn.Module,
    batch: Batch,
    loss: Loss,
    plan: Plan,
    progress: Progress[Network],
    device: torch.device,
) -> Tensor:
    optimizer = progress.optimizer
    for group in optimizer.param_groups:
        group["lr"] = plan.learning_rate * plan.schedule(progress.step / plan.steps)
    mixed = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
        value = loss(learner.train(), batch)
    optimizer.zero_grad()
    value.backward()
    if plan.clip is not None:
        nn.utils.clip_grad_norm_(learner.parameters(), plan.clip, foreach=True)
    optimizer.step()
    progress.step += 1
    return value.detach()
