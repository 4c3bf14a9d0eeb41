"""Training for finished photos: most are right already, and the rest get a made-up cast."""

from functools import partial

import torch
from torch import Tensor, nn

from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.estimators.chroma_density.trunk import TrunkNetwork
from ccbench.training.density.calibrating import factors
from ccbench.training.density.casts import with_casts
from ccbench.training.density.objective import density_loss
from ccbench.training.density.pictures import Pictures
from ccbench.training.density.schedule import plan_of
from ccbench.training.loop import fit
from ccbench.training.recipes import Job

_ALREADY_RIGHT = 0.4
_CALIBRATION_BATCHES = 30


def fit_finished(job: Job, start: ChromaDensity | None) -> ChromaDensity:
    run, network = job.run, TrunkNetwork("photo")
    if start:
        _take_what_fits(network, start.network)
    files, held = job.photo_parts
    pictures = Pictures.of(files, job.examples, run.device)
    adapting = start is not None and start.network.domain == "photo"
    steps, learning_rate = (500, 1e-3) if adapting else (3500, 5e-3)
    plan, count = plan_of(job, len(job.photos) + len(job.examples), steps, learning_rate)
    fit(network, partial(_batch, pictures, count), partial(density_loss, "photo"), plan, run)
    calibration = (start if start and adapting else ChromaDensity(network)).calibration.copy()
    if held or len(job.held_out):
        unseen = Pictures.of(held, job.held_out, run.device)
        generator = torch.Generator().manual_seed(run.seed)
        batches = (_batch(unseen, 32, generator) for _ in range(_CALIBRATION_BATCHES))
        whole = ((*batch, torch.ones_like(batch[-1])) for batch in batches)
        calibration[:] = factors(network, whole, calibration[0])
    return ChromaDensity(network, calibration=calibration)


def _take_what_fits(network: nn.Module, start: nn.Module) -> None:
    """A model for raw images serves as a start too, with the layers that the two share."""
    shapes = {name: each.shape for name, each in network.state_dict().items()}
    shared = {
        name: each for name, each in start.state_dict().items() if shapes.get(name) == each.shape
    }
    network.load_state_dict(shared, strict=False)


def _batch(pictures: Pictures, count: int, generator: torch.Generator) -> tuple[Tensor, ...]:
    planes, lights = with_casts(generator, pictures.batch(generator, count), _ALREADY_RIGHT)
    return planes, planes.new_ones(count), lights
