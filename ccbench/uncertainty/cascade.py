"""Two estimators in a row, of which the second runs only where the first is unsure.

Buzzelli and Bianco, "Uncertainty estimation in color constancy" (2025), section 3.3.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, Estimator
from ccbench.imaging.image import Image
from ccbench.uncertainty.calibration import Calibration


@dataclass(frozen=True)
class Rule:
    """When a cascade consults its second estimator, and when it believes it.

    Attributes:
        share: the threshold is set so that this share of the held-out images passes it.
        keeps_surer: whether the second answer is taken only if it is the surer of the two.
    """

    share: float
    keeps_surer: bool

    def threshold(self, calibration: Calibration) -> float:
        """From the first estimator's calibration, which remembers its held-out uncertainties."""
        return calibration.quantile(1 - self.share)

    def decide(self, first: ArrayLike, second: ArrayLike, threshold: float) -> tuple[Array, Array]:
        """From the two uncertainties: where the second estimator runs, and where it is used."""
        runs = np.greater(first, threshold)
        return runs, runs & np.less(second, first) if self.keeps_surer else runs


BUDGET = Rule(share=0.25, keeps_surer=False)
ACCURACY = Rule(share=0.6, keeps_surer=True)


@dataclass(frozen=True, eq=False)
class Stage:
    """An estimator that states its expected error in degrees, and the cost of one pass."""

    estimator: Estimator
    flops: int

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        reduced = [image.reduced(self.estimator.side) for image in images]
        return self.estimator.estimate(reduced) if images else []


@dataclass(frozen=True, eq=False)
class CascadeEstimate(Estimate):
    """An estimate with the cost of the stages that ran for it."""

    flops: int = 0


@dataclass(frozen=True, eq=False)
class Cascade:
    first: Stage
    second: Stage
    rule: Rule
    threshold: float

    @property
    def side(self) -> int:
        return max(self.first.estimator.side, self.second.estimator.side)

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        firsts = self.first.estimate(images)
        doubts = np.array([each.uncertainty for each in firsts], dtype=float)
        results = [CascadeEstimate(**vars(each), flops=self.first.flops) for each in firsts]
        unsure = np.flatnonzero(doubts > self.threshold)
        seconds = self.second.estimate([images[int(row)] for row in unsure])
        second_doubts = np.array([each.uncertainty for each in seconds], dtype=float)
        _, used = self.rule.decide(doubts[unsure], second_doubts, self.threshold)
        both = self.first.flops + self.second.flops
        for row, second, is_used in zip(unsure, seconds, used, strict=True):
            chosen = second if is_used else firsts[row]
            results[row] = CascadeEstimate(**vars(chosen), flops=both)
        return list(results)
