"""A batch of scenes with the light at every pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Lit(NamedTuple):
    """N scenes, each divided by its camera's white.

    Attributes:
        planes: N x 3 x H x W, linear, zero where masked.
        known: N, 1 where that white is the camera's own.
        light: N x 3 x H x W, with green at 1.
        valid: N x 1 x H x W, 1 where the light is known.
        alpha: N x 1 x H x W, the weight of the first light.
        swing: N x 3, the first light less the second; zero unless there are just two.
    """

    planes: Tensor
    known: Tensor
    light: Tensor
    valid: Tensor
    alpha: Tensor
    swing: Tensor


def joined(parts: Sequence[Lit]) -> Lit:
    return Lit(*map(torch.cat, zip(*parts, strict=True)))
