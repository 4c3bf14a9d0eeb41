"""Losses. Angles are in degrees, and in float32 even under mixed precision."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ccbench.training.options import Options


def angle(first: Tensor, second: Tensor, dim: int = -1) -> Tensor:
    """The recovery error between colours along `dim`, with a finite gradient at zero error."""
    first, second = torch.broadcast_tensors(first.float(), second.float())
    cross = torch.linalg.cross(first, second, dim=dim)
    sine = (cross.square().sum(dim) + 1e-16).sqrt()
    return torch.rad2deg(torch.atan2(sine, (first * second).sum(dim)))


def pearson(first: Tensor, second: Tensor) -> Tensor:
    """The correlation over a batch; zero where either side is constant."""
    first, second = first - first.mean(), second - second.mean()
    return (first * second).sum() / (first.square().sum() * second.square().sum() + 1e-12).sqrt()


@dataclass(frozen=True)
class LossWeights:
    """The weights of the two uncertainty terms of Buzzelli and Bianco (2025), equation 16."""

    l1: float = 2.56e-5
    correlation: float = 2.55

    @classmethod
    def of(cls, options: Options, correlation: float = correlation) -> Self:
        """The user's; else the paper's, but with this `correlation` weight unless `--paper`."""
        usual = cls.correlation if options.paper else correlation
        return cls(
            cls.l1 if options.l1_weight is None else options.l1_weight,
            usual if options.correlation_weight is None else options.correlation_weight,
        )


def uncertainty_loss(predicted: Tensor, errors: Tensor, weights: LossWeights) -> Tensor:
    """How badly `predicted` follows `errors`.

    The paper rewards the correlation's absolute value. We keep its sign, which has the same
    optimum and makes a higher score always mean less sure.
    """
    predicted = predicted.float()
    distance = (predicted - errors).abs().mean()
    return weights.l1 * distance - weights.correlation * pearson(predicted, errors)


def single_shot_loss(lights: Tensor, scores: Tensor, truth: Tensor, weights: LossWeights) -> Tensor:
    """Equation 16. The errors keep their gradient, so the light too moves to suit the score."""
    errors = angle(lights, truth)
    return errors.mean() + uncertainty_loss(scores, errors, weights)
