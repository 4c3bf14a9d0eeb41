"""Dual-shot uncertainty of a network: a second network, trained to follow the first one's error.

Buzzelli and Bianco, "Uncertainty estimation in color constancy" (2025), section 1.3.2.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.estimators.network import NetworkEstimator
from ccbench.imaging.image import Image
from ccbench.uncertainty.base import with_scores


@dataclass(frozen=True, eq=False)
class DualShotNetwork:
    second: NetworkEstimator
    learnt_sign: ClassVar[bool] = False

    def to(self, device: str) -> None:
        self.second.to(device)

    def estimate(self, estimator: Estimator, images: Sequence[Image]) -> list[Estimate]:
        scores = np.array([estimate.uncertainty for estimate in self.second.estimate(images)])
        return with_scores(estimator.estimate(images), scores)

    def state(self) -> State:
        state = self.second.state()
        return State({**state.settings, "type": type(self.second).__name__}, state.arrays)

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The second network is of the first one's class, which is therefore loaded already."""
        types = {each.__name__: each for each in NetworkEstimator.__subclasses__()}
        return cls(types[state.settings["type"]].from_state(state))
