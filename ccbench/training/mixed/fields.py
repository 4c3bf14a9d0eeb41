"""How much of each of three lights reaches each place of a made scene."""

import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.network import weighted_mean
from ccbench.estimators.pixel_wise.planes import gaussian_window, halved, usable
from ccbench.training.augment import uniform

_THREE_LIGHTS = 0.15


def light_fields(
    generator: torch.Generator, scenes: Tensor, mixed: Tensor
) -> tuple[Tensor, Tensor]:
    """The lights' weights (N x 3 x H x W, sum 1) and the brightness that they add (N x 1 x H x W).

    The first light fills the scene. Where `mixed`, one or two more fall off smoothly, cast
    shadows and follow the objects. Other scenes get the same shadows, in their one light, so that
    brightness alone never tells that there are two.
    """
    count, half = len(scenes), halved(scenes)
    reach = torch.cat([_reach(generator, half) for _ in range(2)], 1)
    reach[:, 1:] *= chance(generator, _THREE_LIGHTS, half)
    reach = functional.interpolate(reach, scenes.shape[2:], mode="bilinear")
    total = 1 + reach.sum(1, keepdim=True)
    others = reach / total * mixed.view(count, 1, 1, 1)
    brightness = total ** draw(generator, -0.4, 1.0, half).clamp(min=0)
    return torch.cat([1 - others.sum(1, keepdim=True), others], 1), brightness


def draw(generator: torch.Generator, low: float, high: float, like: Tensor) -> Tensor:
    """N x 1 x 1 x 1: a uniform number for each image."""
    return uniform(generator, low, high, len(like), 1, 1, 1).to(like.device)


def chance(generator: torch.Generator, share: float, like: Tensor) -> Tensor:
    """N x 1 x 1 x 1: 1 for this share of the images, else 0."""
    return (draw(generator, 0, 1, like) < share).float()


def objects(generator: torch.Generator, scenes: Tensor) -> Tensor:
    """A field that is about even over each surface, and owes nothing to its hue."""
    logs = _blurred((scenes / weighted_mean(scenes, usable(scenes)).clamp(min=1e-9) + 0.05).log())
    directions = torch.randn(len(scenes), 3, 1, 1, generator=generator).to(scenes.device)
    phase = (directions * logs).sum(1, keepdim=True) + draw(generator, 0, 6.3, scenes)
    return _standard((phase + 0.7 * _noise(generator, scenes, 3)).sin())


def _reach(generator: torch.Generator, scenes: Tensor) -> Tensor:
    """One more light's strength, over that of the light that fills the scene."""

    def some(share: float, low: float, high: float) -> Tensor:
        return chance(generator, share, scenes) * draw(generator, low, high, scenes)

    level = scenes.mean(1, keepdim=True)
    shading = _standard(_blurred((level / level.mean((2, 3), True).clamp(min=1e-9) + 0.05).log()))
    following = objects(generator, scenes)
    logits = (
        draw(generator, 0.1, 1.8, scenes) * _falloff(generator, scenes)
        + some(0.5, 0.3, 1.8) * shading
        + some(0.35, 0.2, 1.0) * following
    )
    outline = _outline(generator, scenes) + some(0.6, 0.1, 0.7) * following
    penumbra = draw(generator, -3.2, -1, scenes).exp()
    lit = ((outline + some(0.4, 0.3, 1.5) * shading) / penumbra).sigmoid()
    shadowed = chance(generator, 0.55, scenes)
    logits = logits * (1 - 0.5 * shadowed) + draw(generator, -0.8, 0.8, scenes) + 0.9 * shadowed
    return logits.clamp(max=3.5).exp() * (1 - shadowed * (1 - lit))


def _falloff(generator: torch.Generator, like: Tensor) -> Tensor:
    """From a lamp in view or beside it, over uneven ground."""
    across, down = _places(like)
    x, y = (draw(generator, -1.6, 1.6, like) for _ in range(2))
    squared = (across - x).square() + (down - y).square() + draw(generator, 0.1, 0.6, like)
    uneven = draw(generator, 0, 0.8, like) * _noise(generator, like, 4)
    return _standard(_standard(-squared.log()) + uneven)


def _outline(generator: torch.Generator, like: Tensor) -> Tensor:
    """Positive where a light is not blocked: within a few straight edges, or in blotches."""
    across, down = _places(like)
    edges = []
    for _ in range(3):
        turn = draw(generator, 0, 6.3, like)
        edges.append(across * turn.cos() + down * turn.sin() + draw(generator, 0, 1, like))
    straight = _standard(torch.stack(edges).amin(0)) * (2 * chance(generator, 0.6, like) - 1)
    blotches = _noise(generator, like, 4) + draw(generator, 0, 0.7, like) * _noise(
        generator, like, 9
    )
    return blotches.lerp(straight, chance(generator, 0.55, like)) + draw(generator, -0.7, 0.7, like)


def _places(like: Tensor) -> tuple[Tensor, Tensor]:
    steps = torch.linspace(-1, 1, like.shape[-1], device=like.device)
    return steps[None], steps[:, None]


def _noise(generator: torch.Generator, like: Tensor, knots: int) -> Tensor:
    coarse = torch.randn(len(like), 1, knots, knots, generator=generator).to(like.device)
    single = torch.eye(knots, device=like.device)[None, None]
    curves = functional.interpolate(single, (like.shape[-1], knots), mode="bicubic")[0, 0]
    return _standard(curves @ coarse @ curves.T)


def _blurred(planes: Tensor) -> Tensor:
    window = gaussian_window(planes, 0.8)
    return window @ planes @ window.T


def _standard(field: Tensor) -> Tensor:
    field = field - field.mean((2, 3), keepdim=True)
    return field * (field.square().mean((2, 3), keepdim=True) + 1e-6).rsqrt()
