"""What the estimators share that regress the light on a few features of the image."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, State
from ccbench.estimators.camera import positive
from ccbench.estimators.derivatives import SIDE
from ccbench.estimators.states import bounded, shaped
from ccbench.imaging.image import Image


@dataclass(frozen=True, eq=False)
class Featured(ABC):
    """Features depend on an image's size, so `side` is that of the training images, up to 256."""

    side: int = field(default=SIDE, kw_only=True)

    @staticmethod
    @abstractmethod
    def describe(image: Image) -> Array:
        """The features of one image."""

    @classmethod
    @abstractmethod
    def fit_features(cls, features: Array, lights: Array) -> Self: ...

    @abstractmethod
    def predict(self, features: Array) -> Array:
        """A positive light of unit length for each row of features."""

    @classmethod
    def features(cls, images: Sequence[Image]) -> Array:
        return np.array([cls.describe(image.reduced(SIDE)) for image in images])

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        if not images:
            return []
        features = self.features([image.reduced(self.side) for image in images])
        return [Estimate(light) for light in self.predict(features)]


@dataclass(frozen=True, eq=False)
class Linear(Featured):
    """The light is the features times a matrix."""

    matrix: Array
    feature_count: ClassVar[int]

    def predict(self, features: Array) -> Array:
        return positive(features @ self.matrix)

    def state(self) -> State:
        return State({"side": self.side}, {"matrix": self.matrix})

    @classmethod
    def from_state(cls, state: State) -> Self:
        matrix = shaped(state, "matrix", cls.feature_count, 3)
        return cls(matrix, side=int(bounded(state, "side", 1, SIDE)))
