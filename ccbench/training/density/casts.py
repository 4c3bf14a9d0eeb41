"""The three ways in which a finished picture gets a cast, and the light that best undoes each."""

import math

import torch
from torch import Tensor

from ccbench.estimators.chroma_density.grid import chroma, colors
from ccbench.estimators.tensors import times
from ccbench.training.augment import uniform
from ccbench.training.density.pictures import USUAL_MATRIX, ToneCurves, bent, powered

_WARMTH_ONLY = 0.55
"""The share of casts that follow the colours of real lights; the others take any hue."""


def with_casts(generator: torch.Generator, good: Tensor, spared: float) -> tuple[Tensor, Tensor]:
    """The pictures, all but a share with a cast, and their lights: exactly grey where spared."""
    kept = round(spared * len(good))
    kinds = (_gains, _white_stays_white, _wrong_balance)
    parts = good[kept:].tensor_split(len(kinds))
    spoilt = torch.cat(
        [
            kind(generator, part, _random_casts(generator, len(part)))
            for kind, part in zip(kinds, parts, strict=True)
        ]
    )
    spoilt = spoilt.clamp(1e-9, 1) * (good[kept:].amax(1, keepdim=True) > 0)
    lights = torch.cat([good.new_ones(kept, 3), _best_lights(good[kept:], spoilt)])
    return _eight_bits(torch.cat([good[:kept], spoilt])), lights


def _random_casts(generator: torch.Generator, count: int) -> Tensor:
    """count x 3 gains, from about 5 to 30 degrees off grey."""
    strength = uniform(generator, 0.17, 1.1, count)
    hue = uniform(generator, -math.pi, math.pi, count)
    warmth = strength * hue.sign()
    tint = 0.12 * warmth.square() + 0.07 * torch.randn(count, generator=generator)
    natural = torch.rand(count, 1, generator=generator) < _WARMTH_ONLY
    any_hue = strength[:, None] * torch.stack([hue.cos(), 0.75 * hue.sin()], 1)
    return colors(torch.where(natural, torch.stack([warmth, tint], 1), any_hue))


def _scaled(generator: torch.Generator, gains: Tensor, planes: Tensor) -> Tensor:
    """So that the largest gain is 1, or green's, or the smallest."""
    choices = torch.stack([gains.amax(1), gains[:, 1], gains.amin(1)], 1)
    choice = torch.tensor([0, 0, 1, 1, 2])[torch.randint(5, (len(gains), 1), generator=generator)]
    return (gains / choices.gather(1, choice))[..., None, None].to(planes.device)


def _gains(generator: torch.Generator, good: Tensor, gains: Tensor) -> Tensor:
    """As an editor makes one. The channels' maxima give it away."""
    return good * _scaled(generator, gains, good)


def _white_stays_white(generator: torch.Generator, good: Tensor, gains: Tensor) -> Tensor:
    """By curves, in linear light or on the encoded values."""
    encoded = torch.rand(len(good), 1, 1, 1, generator=generator) < 0.4
    powers = torch.where(encoded, 1 / 2.2, 1.0).to(good.device)
    curved = bent(powered(good, powers), _scaled(generator, gains, good) ** powers.sqrt())
    return powered(curved, 1 / powers)


def _wrong_balance(generator: torch.Generator, good: Tensor, gains: Tensor) -> Tensor:
    """As a camera makes one: on the sensor's values, before the matrix and the curve."""
    count = len(good)
    curves = ToneCurves.random(generator, count, good.device)
    matrices = torch.eye(3).lerp(USUAL_MATRIX, uniform(generator, 0.5, 1.3, count, 1, 1))
    sensor = times(curves.undone(good), matrices.inverse())
    headroom = uniform(generator, -1, 1.5, count, 1, 1, 1).clamp(min=0).to(good.device)
    sensor = sensor * (1 + headroom * (10 * sensor.amin(1, keepdim=True) - 9).clamp(min=0))
    sensor = (sensor * _scaled(generator, gains**0.62, good)).clamp(max=1)
    return curves.applied(times(sensor, matrices))


def _best_lights(good: Tensor, spoilt: Tensor) -> Tensor:
    """The mean shift of chroma, over the pixels on which a gain would show: pale, not clipped."""
    good, spoilt = good[..., ::2, ::2] + 1e-4, spoilt[..., ::2, ::2] + 1e-4
    palest, strongest = good.amin(1, keepdim=True), good.amax(1, keepdim=True)
    weights = (palest / strongest).sqrt() * (spoilt.amin(1, keepdim=True) > 1e-3)
    weights = weights * (palest < 0.97) + 1e-9
    shifts = ((chroma(spoilt) - chroma(good)) * weights).sum((2, 3)) / weights.sum((2, 3))
    return colors(shifts + 1e-4)


def _eight_bits(planes: Tensor) -> Tensor:
    return ((planes.sqrt() * 255).round() / 255).square()
