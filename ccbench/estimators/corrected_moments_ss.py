"""Corrected moments with a fourth output, which follows the error (single-shot uncertainty)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, State
from ccbench.estimators.corrected_moments import CorrectedMoments
from ccbench.estimators.states import shaped
from ccbench.imaging.image import Image


@dataclass(frozen=True, eq=False)
class CorrectedMomentsSS:
    """`score` is the matrix's fourth column."""

    light: CorrectedMoments
    score: Array

    @property
    def side(self) -> int:
        return self.light.side

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        features = self.light.features([image.reduced(self.side) for image in images])
        features = features.reshape(-1, len(self.score))
        answers = zip(self.light.predict(features), features @ self.score, strict=True)
        return [Estimate(light, float(score)) for light, score in answers]

    def state(self) -> State:
        state = self.light.state()
        return State(state.settings, {**state.arrays, "score": self.score})

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(CorrectedMoments.from_state(state), shaped(state, "score", 9))
