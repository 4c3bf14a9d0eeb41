"""Made scenes for finished photos: many are right already, and others get a second light."""

from dataclasses import dataclass

import torch

from ccbench.estimators.network import weighted_mean
from ccbench.training.augment import uniform
from ccbench.training.density.pictures import Pictures
from ccbench.training.mixed.chances import draw
from ccbench.training.mixed.lit import Lit
from ccbench.training.mixed.made import relit, with_colored_lamps
from ccbench.training.mixed.recording import softened
from ccbench.training.mixed.things import Staged

_UNTOUCHED, _ALREADY_RIGHT, _ONE_LIGHT = 0.22, 0.32, 0.42
"""Each share includes the one before. The rest of those already right get shadows alone."""
_COLORED_LAMPS, _BEAMS = 0.08, 0.15
"""Fewer than in raw scenes: a photographer who shows either usually means to."""
_SRGB_SPREAD = 1.6
"""How much farther apart two lights lie in linear sRGB than on a sensor."""


@dataclass(frozen=True, eq=False)
class MadePhotos:
    pictures: Pictures

    def batch(self, generator: torch.Generator, count: int) -> Lit:
        good = softened(generator, self.pictures.batch(generator, count))
        kinds = torch.rand(count, generator=generator)
        points = _lights(generator, count) * (kinds >= _ALREADY_RIGHT)[:, None, None]
        staged = Staged(good, torch.ones_like(good))
        lit = relit(generator, staged, points, torch.ones(count), kinds >= _ONE_LIGHT, _BEAMS)

        # The camera exposes for what it sees, and what was white through clipping stays white.
        before, after = (weighted_mean(each[:, 1:2], lit.valid) for each in (good, lit.planes))
        planes = lit.planes * before / after.clamp(min=1e-9) * draw(generator, 0.7, 1.05, good)
        clipped = good.amin(1, keepdim=True) > draw(generator, 0.95, 1.05, good)
        untouched = (kinds < _UNTOUCHED).to(good.device).view(-1, 1, 1, 1)
        return lit._replace(planes=torch.where(untouched | clipped, good, planes.clamp(max=1)))


def _lights(generator: torch.Generator, count: int) -> torch.Tensor:
    """N x 3 x 2. The camera balanced for the first light, for the second, or in between."""
    sign = torch.randn(count, 2, 1, generator=generator).sign()
    warmth = sign * uniform(generator, 0.3, 1.05, count, 2, 1)
    tint = 0.04 * warmth + 0.05 * torch.randn(count, 2, 1, generator=generator)
    steps = with_colored_lamps(generator, torch.cat([warmth, tint], 2), _COLORED_LAMPS)
    points = torch.cat([torch.zeros(count, 1, 2), _SRGB_SPREAD * steps], 1)
    balance = uniform(generator, -0.5, 1.5, count, 1, 1).clamp(0, 1) * points[:, 1:2]
    return points - balance + 0.04 * torch.randn(count, 1, 2, generator=generator)
