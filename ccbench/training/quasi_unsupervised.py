"""Training `quasi-unsupervised` on ordinary photos, whose light is taken to be grey."""

import numpy as np
import torch
from torch import Tensor, nn

from ccbench.errors import UserError
from ccbench.estimators.network import Framing
from ccbench.estimators.quasi_unsupervised import QuasiUnsupervised
from ccbench.training.augment import Crops, random_views, resample
from ccbench.training.inputs import photo_image
from ccbench.training.loop import Batch, Plan, constant, cosine, fit
from ccbench.training.losses import angle
from ccbench.training.networks import starting_network
from ccbench.training.recipes import Job

# The published noise, of 100 on a sum over 256 x 256 pixels, as noise on their mean. It keeps
# the weights from shrinking to a few pixels.
NOISE = 100 / 256**2
CROPS = Crops(smallest=0.4, degrees=10)


def fit_quasi_unsupervised(job: Job) -> QuasiUnsupervised:
    """With no photos, the model to start from is kept as it is, to be calibrated anew."""
    options, run, white = job.options, job.run, np.ones(3)
    size, steps, rate = (256, 350_000, 1e-4) if options.paper else (64, 2000, 2e-3)
    network = starting_network(QuasiUnsupervised, job, options.size or size)
    if not job.photos and job.start is not None:
        return QuasiUnsupervised(network, white)
    if not job.photos:
        raise UserError(f"{job.name} learns from ordinary photos. Add a folder of them.")
    framing = Framing(2 * network.size, white)
    photos = (framing.planes([photo_image(file, 2 * framing.size)]).half() for file in job.photos)
    planes = torch.cat(list(photos)).to(run.device)
    count = options.batch_size or 16

    def make_batch(generator: torch.Generator) -> Batch:
        rows = torch.randint(len(planes), (count,), generator=generator)
        crops = resample(planes[rows].float(), random_views(generator, count, CROPS), network.size)
        return crops, NOISE * torch.randn(count, 3, generator=generator).to(run.device)

    def loss(module: nn.Module, batch: Batch) -> Tensor:
        lights = module(batch[0]).light + batch[1]
        errors = angle(lights, torch.ones_like(lights))
        return (1 - errors.deg2rad().cos() if options.paper else errors).mean()

    steps = options.step_count(len(planes), count, steps)
    schedule = constant if options.paper else cosine
    plan = Plan(job.name, steps, options.learning_rate or rate, schedule=schedule)
    return QuasiUnsupervised(fit(network, make_batch, loss, plan, run), white)
