"""Monte Carlo dropout (Gal and Ghahramani, 2016): the spread of a network's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self, cast

import numpy as np

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.estimators.states import bounded
from ccbench.imaging.image import Image
from ccbench.uncertainty.base import Evidence, held_out_scores, with_scores


class Sampler(Protocol):
    """A network with a dropout layer."""

    def sample(self, images: Sequence[Image], passes: int) -> list[tuple[Estimate, Array]]:
        """Each image's plain estimate, and passes x 3 lights with dropout left on."""


def spread(lights: Array) -> Array:
    """Of ... x passes x 3 lights, the standard deviation over the passes, averaged over RGB."""
    return np.asarray(lights.std(axis=-2).mean(axis=-1))


@dataclass(frozen=True)
class MonteCarloDropout:
    """The `spread` of a network's lights over this many passes."""

    passes: int = 100
    learnt_sign: ClassVar[bool] = False

    @classmethod
    def fit(cls, evidence: Evidence) -> tuple[Self, Array]:
        return cls(), held_out_scores(cls(), evidence)

    def estimate(self, estimator: Estimator, images: Sequence[Image]) -> list[Estimate]:
        samples = cast(Sampler, estimator).sample(images, self.passes)
        spreads = np.array([spread(lights) for _, lights in samples])
        return with_scores([estimate for estimate, _ in samples], spreads)

    def state(self) -> State:
        return State({"passes": self.passes}, {})

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(int(bounded(state, "passes", 2, 1000)))
