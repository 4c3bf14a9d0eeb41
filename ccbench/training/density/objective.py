"""What a density is trained to minimise."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.chroma_density.posterior import Posterior
from ccbench.training.loop import Batch
from ccbench.training.losses import angle

_LABEL_BLUR = {"raw": 0.0105, "photo": 0.017}
"""In radians: about half a cell, so that a label between cells is shared among them."""
_ANGLE_WEIGHT = {"raw": 0.5, "photo": 0.25}


def cross_entropy(posterior: Posterior, lights: Tensor, domain: str = "raw") -> Tensor:
    """For each image. A light that is exactly grey, on a photo, is the class "no cast"."""
    cosines = posterior.cosines(functional.normalize(lights, dim=1))[:, :-1]
    target = ((cosines - 1) / _LABEL_BLUR[domain] ** 2).clamp(min=-1e4).softmax(1)
    cast = -(target * posterior.log_probability[:, :-1]).sum(1)
    if domain == "raw":
        return cast
    return torch.where(lights.amax(1) == lights.amin(1), -posterior.log_probability[:, -1], cast)


def density_loss(domain: str, network: nn.Module, batch: Batch) -> Tensor:
    """Cross-entropy makes the density honest, and the angle makes its median accurate."""
    planes, known, lights = batch
    posterior = network(planes, known)
    errors = angle(posterior.median(rounds=1), lights)
    return (cross_entropy(posterior, lights, domain) + _ANGLE_WEIGHT[domain] * errors).mean()
