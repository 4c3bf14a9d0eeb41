"""Training corrected moments and their fourth output together, by gradient descent."""

from dataclasses import replace

import numpy as np
import torch
from torch import nn

from ccbench.color.arrays import Array
from ccbench.estimators.corrected_moments import CorrectedMoments
from ccbench.estimators.corrected_moments_ss import CorrectedMomentsSS
from ccbench.training.loop import Batch, Plan, fit
from ccbench.training.losses import LossWeights, single_shot_loss
from ccbench.training.on_features import fitted
from ccbench.training.recipes import Job

STEPS = 400
BATCH_SIZE = 256
LEARNING_RATE = 2e-3
_WHITENING_FLOOR = 1e-3
_SCORE_SCALE = 0.02


def fit_moments_ss(job: Job) -> CorrectedMomentsSS:
    """Start from the least-squares matrix, and descend in whitened moments."""
    options, run = job.options, job.run
    plain = fitted(CorrectedMoments, job.examples)
    moments = job.examples.features(CorrectedMoments.features, CorrectedMoments.side)
    whitening = _whitening(moments)
    matrix = plain.matrix / np.linalg.norm(moments @ plain.matrix, axis=1).mean()
    start = np.column_stack([np.linalg.solve(whitening, matrix), np.full(9, _SCORE_SCALE / 3)])
    layer = nn.Linear(9, 4, bias=False)
    layer.load_state_dict({"weight": torch.tensor(start.T)})
    inputs, lights = (
        torch.tensor(each, dtype=torch.float32, device=run.device)
        for each in (moments @ whitening, job.examples.lights)
    )
    count = options.batch_size or BATCH_SIZE
    weights = LossWeights.of(options)

    def make_batch(generator: torch.Generator) -> Batch:
        rows = torch.randint(len(inputs), (count,), generator=generator)
        return inputs[rows], lights[rows]

    def loss(module: nn.Module, batch: Batch) -> torch.Tensor:
        with torch.autocast(run.device.type, enabled=False):
            outputs = module(batch[0])
        return single_shot_loss(outputs[:, :3], outputs[:, 3] / _SCORE_SCALE, batch[1], weights)

    steps = options.step_count(len(inputs), count, STEPS)
    fit(layer, make_batch, loss, Plan(job.name, steps, options.learning_rate or LEARNING_RATE), run)
    learnt = whitening @ layer.weight.detach().cpu().double().numpy().T
    return CorrectedMomentsSS(replace(plain, matrix=learnt[:, :3]), learnt[:, 3] / _SCORE_SCALE)


def _whitening(moments: Array) -> Array:
    """The nine moments are nearly collinear, which would stall gradient descent."""
    _, spreads, axes = np.linalg.svd(moments.T @ moments / len(moments))
    return np.asarray(axes.T / (np.sqrt(spreads) + _WHITENING_FLOOR))
