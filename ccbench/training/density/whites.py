"""Finding the white of each training camera, which its matrix gives roughly or not at all."""

import numpy as np
import torch
from torch import Tensor

from ccbench.color.arrays import Array
from ccbench.estimators.chroma_density.cameras import USUAL_WHITE, Cameras, stated_white
from ccbench.estimators.chroma_density.grid import chroma, colors
from ccbench.estimators.chroma_density.network import DensityNetwork
from ccbench.training.density.objective import cross_entropy
from ccbench.training.density.scenes import Scenes
from ccbench.training.examples import Examples

_MOST_IMAGES = 64
_STEPS = torch.linspace(-2.5, 2.5, 11)


def fit_cameras(examples: Examples, network: DensityNetwork | None) -> Cameras:
    """The whites under which a trained network finds the labels likeliest; else the stated ones."""
    whites = np.array([stated_white(matrix) for matrix in examples.matrices])
    stated, owners = np.unique(whites, axis=0, return_inverse=True)
    fitted = [
        _white(examples.take(owners == owner), white, network) for owner, white in enumerate(stated)
    ]
    return Cameras(stated, np.array(fitted))


def _white(examples: Examples, stated: Array, network: DensityNetwork | None) -> Array:
    if stated.any():
        white, doubt = stated, (0.06, 0.04)
    else:
        lights = torch.tensor(examples.lights / USUAL_WHITE).float().clamp(min=1e-3)
        tint = chroma(lights).median(0).values * torch.tensor([0.0, 1.0])
        white, doubt = USUAL_WHITE * colors(tint).numpy(), (0.25, 0.04)
    if network is None:
        return white
    some = np.unique(np.linspace(0, len(examples) - 1, _MOST_IMAGES).astype(int))
    scenes = Scenes.of(examples.take(some), Cameras(stated[None], white[None]), network.bins.device)
    return np.asarray(white * colors(_likeliest_shift(network, scenes, doubt)).numpy())


@torch.no_grad()
def _likeliest_shift(network: DensityNetwork, scenes: Scenes, doubt: tuple[float, float]) -> Tensor:
    """The posterior mean along each axis in turn, under a Gaussian prior of spread `doubt`."""
    planes, shift = scenes.planes.float(), torch.zeros(2)

    def surprise(trial: Tensor) -> Tensor:
        gains = colors(-trial).to(planes.device)
        posterior = network(planes * gains[:, None, None], planes.new_ones(len(planes)))
        return cross_entropy(posterior, scenes.lights * gains).sum().cpu()

    for axis in (1, 0):
        trials = shift + _STEPS[:, None] * doubt[axis] * torch.eye(2)[axis]
        costs = torch.stack([surprise(trial) for trial in trials]) + _STEPS.square() / 2
        shift = (-costs).softmax(0) @ trials
    return shift
