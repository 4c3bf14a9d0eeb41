"""Making the stated error and `radius90` of `local-density` true on held-out scenes.

The pixels of an image err together, so each image counts once, by its mean.
"""

from dataclasses import replace

import numpy as np
import torch

from ccbench.color.spaces import D65
from ccbench.estimators.chroma_density.cameras import USUAL_WHITE
from ccbench.estimators.local_density.estimator import LocalDensity
from ccbench.imaging.image import Image
from ccbench.scoring.pixel_wise import map_errors
from ccbench.tables.maps import MapPrediction
from ccbench.training.mixed.sources import Source
from ccbench.training.recipes import Job
from ccbench.uncertainty.calibration import conformal_factor

_MOST_SCENES = 320
_PRIOR_SCENES = 10
"""What the factors so far count for. A conformal radius from fewer scenes would be erratic."""
_USUAL_CAMERA = np.diag(USUAL_WHITE / D65)


def calibrated(model: LocalDensity, job: Job, source: Source) -> LocalDensity:
    """`source` draws from the job's held-out rows and photos."""
    photos = len(job.photo_parts[1])
    count = min(4 * (len(job.held_out) + photos), _MOST_SCENES)
    lit = source(torch.Generator().manual_seed(job.options.seed), count)
    domain = job.options.domain
    white = USUAL_WHITE if domain == "raw" else np.ones(3)
    planes, lights = (
        each.permute(0, 2, 3, 1).cpu().numpy() * white
        for each in (lit.planes, lit.light * lit.valid)
    )
    images = [
        Image.of(pixels, domain, _USUAL_CAMERA if known else None)
        for pixels, known in zip(planes, lit.known.tolist(), strict=True)
    ]
    measured = [
        map_errors(truth, MapPrediction(found.light, found.maps["uncertainty"]))
        for truth, found in zip(lights, model.estimate(images), strict=True)
        if truth.any()
    ]
    errors, stated = np.array([(each.recovery, each.uncertainty) for each in measured]).T
    scenes = len(np.unique(job.held_out.groups)) + photos
    ratio = (scenes * errors.sum() / stated.sum() + _PRIOR_SCENES) / (scenes + _PRIOR_SCENES)
    factor = conformal_factor(ratio * stated, errors) if scenes >= _PRIOR_SCENES else None
    return replace(model, scale=float(model.scale * ratio), factor=factor or model.factor)
