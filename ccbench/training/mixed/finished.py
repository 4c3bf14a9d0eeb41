"""Made scenes for finished photos: most are right already, and others get a second light."""

from dataclasses import dataclass

import torch

from ccbench.estimators.network import weighted_mean
from ccbench.training.augment import uniform
from ccbench.training.density.pictures import Pictures
from ccbench.training.mixed.fields import draw
from ccbench.training.mixed.lit import Lit
from ccbench.training.mixed.made import relit, softened, with_colored_lamps

_ALREADY_RIGHT, _ONE_CAST = 0.4, 0.1
_SRGB_SPREAD = 1.6
"""How much farther apart two lights lie in linear sRGB than on a sensor."""


@dataclass(frozen=True, eq=False)
class MadePhotos:
    pictures: Pictures

    def batch(self, generator: torch.Generator, count: int) -> Lit:
        good = softened(generator, self.pictures.batch(generator, count))
        kinds = torch.rand(count, generator=generator)
        spoilt, mixed = kinds >= _ALREADY_RIGHT, kinds >= _ALREADY_RIGHT + _ONE_CAST
        points = _lights(generator, count) * spoilt[:, None, None]
        lit = relit(generator, good, points, torch.ones(count), mixed)

        # The camera exposes for what it sees, and what was white through clipping stays white.
        before, after = (weighted_mean(each[:, 1:2], lit.valid) for each in (good, lit.planes))
        planes = lit.planes * before / after.clamp(min=1e-9) * draw(generator, 0.7, 1.05, good)
        planes = torch.where(good.amin(1, keepdim=True) > 0.98, good, planes.clamp(max=1))
        untouched = ~spoilt.to(good.device).view(-1, 1, 1, 1)
        return lit._replace(planes=torch.where(untouched, good, planes))


def _lights(generator: torch.Generator, count: int) -> torch.Tensor:
    """N x 3 x 2. The camera balanced for the first light, for the second, or in between."""
    sign = torch.randn(count, 2, 1, generator=generator).sign()
    warmth = sign * uniform(generator, 0.25, 1.0, count, 2, 1)
    tint = 0.08 * warmth + 0.05 * torch.randn(count, 2, 1, generator=generator)
    steps = _SRGB_SPREAD * with_colored_lamps(generator, torch.cat([warmth, tint], 2))
    points = torch.cat([torch.zeros(count, 1, 2), steps], 1)
    balance = uniform(generator, -0.3, 1.2, count, 1, 1).clamp(0, 1) * points[:, 1:2]
    return points - balance + 0.04 * torch.randn(count, 1, 2, generator=generator)
