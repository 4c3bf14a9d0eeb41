"""Single-shot uncertainty: a fourth output that was trained together with the light.

Buzzelli and Bianco, "Uncertainty estimation in color constancy" (2025), section 1.3.1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.imaging.image import Image
from ccbench.uncertainty.base import Evidence, held_out_scores


@dataclass(frozen=True)
class SingleShot:
    """The estimator's own score, which has no sign or scale until it is calibrated."""

    learnt_sign: ClassVar[bool] = True

    @classmethod
    def fit(cls, evidence: Evidence) -> tuple[Self, Array]:
        return cls(), held_out_scores(cls(), evidence)

    def estimate(self, estimator: Estimator, images: Sequence[Image]) -> list[Estimate]:
        return estimator.estimate(images)

    def state(self) -> State:
        return State({}, {})

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls()
