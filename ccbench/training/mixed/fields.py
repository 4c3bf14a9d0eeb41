"""How much of each of three lights reaches each place of a made scene."""

import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.pixel_wise.planes import blurred, halved
from ccbench.training.mixed.chances import chance, draw, noise, objects, places, standard
from ccbench.training.mixed.things import Staged

_THREE_LIGHTS = 0.12


def light_fields(
    generator: torch.Generator, staged: Staged, mixed: Tensor, beams: float
) -> tuple[Tensor, Tensor]:
    """The lights' weights (N x 3 x H x W, sum 1) and their brightness together (N x 1 x H x W).

    The first light fills the scene. Where `mixed`, one or two more fall off, cast shadows and
    follow the shading; a share of the second lights are hard-edged `beams`. Other scenes get the
    same shadows, in their one light, so that brightness alone never tells that there are two.
    """
    scenes, caught = staged
    half = halved(scenes)
    built = (caught[:, :1].amin((2, 3), keepdim=True) < 1).float()
    level = half.mean(1, keepdim=True)
    level = level / level.mean((2, 3), keepdim=True).clamp(min=1e-9)
    shading = standard(blurred((level + 0.05).log(), 0.6))
    shading, following = shading * (1 - built), objects(generator, half) * (1 - built)
    beam = chance(generator, beams, half)
    second = _reach(generator, shading, following, beam)
    third = _reach(generator, shading, -following, 0 * beam)
    third = third * chance(generator, _THREE_LIGHTS, half)
    reach = functional.interpolate(torch.cat([second, third], 1), scenes.shape[2:], mode="bilinear")
    reach = reach * caught[:, 1:] / caught[:, :1]
    total = 1 + reach.sum(1, keepdim=True)
    others = reach / total * mixed.view(-1, 1, 1, 1)
    # A real image's own shading is already in it, and the first light often fades where another
    # grows, so the added lights do not always brighten in full.
    added = (draw(generator, -0.3, 1.1, half) + 0.6 * beam.maximum(built)).clamp(0, 1)
    return torch.cat([1 - others.sum(1, keepdim=True), others], 1), caught[:, :1] * total**added


def _reach(generator: torch.Generator, shading: Tensor, following: Tensor, beam: Tensor) -> Tensor:
    """One more light's strength, over that of the light that fills the scene."""

    def some(share: float, low: float, high: float) -> Tensor:
        return chance(generator, share, beam) * draw(generator, low, high, beam)

    logits = (
        draw(generator, 0.1, 1.8, beam) * _falloff(generator, shading)
        + some(0.5, 0.2, 1.4) * shading
        + some(0.2, 0.2, 0.8) * following
    )
    outline = _outline(generator, shading) + some(0.35, 0.1, 0.5) * following
    penumbra = (draw(generator, -2.5, -0.7, beam) - 1.5 * beam).exp()
    lit = ((outline + some(0.35, 0.2, 1.5) * shading) / penumbra).sigmoid()
    shadowed = chance(generator, 0.3, beam).maximum(beam)
    logits = logits * (1 - 0.4 * shadowed - 0.3 * beam) + draw(generator, -0.9, 0.9, beam)
    return (logits + 0.7 * shadowed).clamp(max=3).exp() * (1 - shadowed * (1 - lit))


def _falloff(generator: torch.Generator, like: Tensor) -> Tensor:
    """From a lamp in view or beside it, over uneven ground."""
    across, down = places(like)
    x, y = (draw(generator, -1.6, 1.6, like) for _ in range(2))
    squared = (across - x).square() + (down - y).square() + draw(generator, 0.1, 0.6, like)
    uneven = draw(generator, 0, 0.8, like) * noise(generator, like, 4)
    return standard(standard(-squared.log()) + uneven)


def _outline(generator: torch.Generator, like: Tensor) -> Tensor:
    """Positive where a light is not blocked: within a few straight edges, or in blotches."""
    across, down = places(like)
    edges = []
    for _ in range(3):
        turn = draw(generator, 0, 6.3, like)
        edges.append(across * turn.cos() + down * turn.sin() + draw(generator, 0, 1, like))
    straight = standard(torch.stack(edges).amin(0)) * (2 * chance(generator, 0.6, like) - 1)
    fine = draw(generator, 0, 0.7, like) * noise(generator, like, 9)
    blotches = noise(generator, like, 4) + fine
    return blotches.lerp(straight, chance(generator, 0.6, like)) + draw(generator, -0.7, 0.7, like)
