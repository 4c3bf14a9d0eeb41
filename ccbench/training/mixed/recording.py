"""What a camera does to a made scene: blur, noise, a wrong black level, and sometimes more."""

import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.chroma_density.cameras import USUAL_WHITE
from ccbench.estimators.network import at_most_one, weighted_mean
from ccbench.estimators.tensors import times, usable
from ccbench.training.augment import uniform
from ccbench.training.density.pictures import USUAL_MATRIX
from ccbench.training.mixed.chances import chance, draw
from ccbench.training.mixed.lit import Lit


def softened(generator: torch.Generator, scenes: Tensor) -> Tensor:
    """Some are blurred, as a thumbnail is when its pixels are averaged and not picked."""
    padded = functional.pad(scenes, (0, 1, 0, 1), "replicate")
    rows = padded[..., 1:, :] + padded[..., :-1, :]
    blurred = (rows[..., 1:] + rows[..., :-1]) / 4
    return scenes.lerp(blurred, draw(generator, -0.3, 1.5, scenes).clamp(0, 1)) * usable(scenes)


def recorded(generator: torch.Generator, lit: Lit) -> Lit:
    """With a sensor's noise, in some a black level that tints the shadows, and clipping."""
    planes = softened(generator, lit.planes)
    planes = planes / weighted_mean(planes[:, 1:2], lit.valid).clamp(min=1e-9)
    grain = torch.randn(planes.shape[1:], generator=generator).to(planes.device)
    planes = planes + grain * draw(generator, -6.5, -3.3, planes).exp() * (planes + 0.2).sqrt()
    black = uniform(generator, -0.5, 1, len(planes), 3, 1, 1).to(planes.device)
    black = black * chance(generator, 0.4, planes) * draw(generator, -5.5, -2.5, planes).exp()
    planes = (planes + black).clamp(min=1e-5).minimum(draw(generator, 1.3, 4, planes).exp())
    return lit._replace(planes=at_most_one(planes * lit.valid))


def enhanced(generator: torch.Generator, lit: Lit, rows: Tensor) -> Lit:
    """These rows go through more or less of a matrix to sRGB and of a curve, yet pass for raw."""
    planes, light, swing = lit.planes.clone(), lit.light.clone(), lit.swing.clone()
    shares = uniform(generator, -0.8, 1.8, len(rows), 1, 1).clamp(max=1.3)
    matrices = torch.eye(3).lerp(USUAL_MATRIX, shares)
    power = draw(generator, 0.3, 1.4, planes[rows]).clamp(0.45, 1)
    white = planes.new_tensor(USUAL_WHITE)[:, None, None]
    planes[rows] = times(planes[rows], matrices).clamp(min=1e-5) ** power / white
    seen = times(light[rows], matrices).clamp(min=0.1) ** power / white
    light[rows] = seen / seen[:, 1:2]
    swing[rows] = 0
    return lit._replace(planes=planes * lit.valid, light=light, swing=swing)
