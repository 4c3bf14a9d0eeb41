"""Training for finished photos: most are right already, and the rest get a made-up cast."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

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
    """A model for raw images serves as a start too: it lacks only the layers that photos add."""
    run, network = job.run, (type(start.network) if start else TrunkNetwork)("photo")
    if start:
        network.load_state_dict(start.network.state_dict(), strict=False)
    share = job.options.holdout
    held = np.diff(np.floor(np.arange(len(job.photos) + 1) * share)) > 0
    files = np.array(job.photos, dtype=object)
    pictures = Pictures.of(list(files[~held]), job.examples, run.device)
    adapting = start is not None and start.network.domain == "photo"
    steps, learning_rate = (500, 1e-3) if adapting else (3500, 5e-3)
    plan, count = plan_of(job, len(files) + len(job.examples), steps, learning_rate)
    fit(network, partial(_batch, pictures, count), partial(density_loss, "photo"), plan, run)
    calibration = (start if start and adapting else ChromaDensity(network)).calibration.copy()
    if held.any() or len(job.held_out):
        unseen = Pictures.of(list(files[held]), job.held_out, run.device)
        generator = torch.Generator().manual_seed(run.seed)
        batches = (_batch(unseen, 32, generator) for _ in range(_CALIBRATION_BATCHES))
        whole = ((*batch, torch.ones_like(batch[-1])) for batch in batches)
        calibration[:] = factors(network, whole, calibration[0])
    return ChromaDensity(network, calibration=calibration)


def _batch(pictures: Pictures, count: int, generator: torch.Generator) -> tuple[Tensor, ...]:
    planes, lights = with_casts(generator, pictures.batch(generator, count), _ALREADY_RIGHT)
    return planes, planes.new_ones(count), lights
