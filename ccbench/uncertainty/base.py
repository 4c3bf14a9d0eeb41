"""What a kind of uncertainty is, what it is fitted on, and how it wraps an estimator."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np

from ccbench.color.angles import angle
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.estimators.batches import batches
from ccbench.estimators.camera import conversion
from ccbench.estimators.states import nest
from ccbench.imaging.image import Image
from ccbench.uncertainty.calibration import Calibration


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Labelled images that this estimator was not trained on. They may be read lazily."""

    estimator: Estimator
    images: Sequence[Image]
    truth: Array

    @property
    def lights(self) -> Array:
        """The estimator's answers, computed once for all the kinds."""
        return self._read[0]

    @property
    def errors(self) -> Array:
        return angle(self.truth, self.lights)

    def conversions(self, camera: Array | None) -> Array:
        """The matrix from each image's RGB to a camera's."""
        return np.array([conversion(image, camera) for image in self._read[1]])

    @cached_property
    def _read(self) -> tuple[Array, list[Image]]:
        """The answers, and each image shrunk to a pixel, which still knows its camera."""
        lights, shrunk = [], []
        for batch in batches(self.images):
            lights.append(lights_of(self.estimator.estimate(batch)))
            shrunk += [image.resized(1, 1) for image in batch]
        return np.concatenate(lights), shrunk


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a kind may learn from. None of it comes from the images that will be scored.

    Attributes:
        held_out: one validation split, or a part for each inner fold.
        lights: every training light, in the RGB of `camera` where there is one.
        camera: the reference camera's XYZ-to-camera matrix.
    """

    held_out: Sequence[HeldOut]
    lights: Array
    camera: Array | None = None

    @property
    def errors(self) -> Array:
        return np.concatenate([part.errors for part in self.held_out])

    def sample(self, most: int) -> "Evidence":
        """With evenly spaced held-out images, about `most` of them at most."""
        stride = math.ceil(sum(len(part.truth) for part in self.held_out) / most)
        parts = [
            HeldOut(each.estimator, each.images[::stride], each.truth[::stride])
            for each in self.held_out
        ]
        return replace(self, held_out=parts) if stride > 1 else self


class Kind(Protocol):
    """A way to score how unsure an estimator is.

    Its class also has `from_state`, and `fit(evidence)`, which gives the kind and its raw score
    for each held-out image.
    """

    learnt_sign: ClassVar[bool]
    """Whether the score was trained on an absolute correlation, and so may fall with the error."""

    def estimate(self, estimator: Estimator, images: Sequence[Image]) -> list[Estimate]:
        """The estimator's own estimates, each with a raw score as its uncertainty."""

    def state(self) -> State: ...


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """A kind with its calibration. Without one, its scores only put images in order."""

    kind: Kind
    calibration: Calibration | None = None

    def state(self) -> State:
        parts = {"kind": self.kind.state()}
        if self.calibration:
            parts["calibration"] = self.calibration.state()
        return nest(parts)


@dataclass(frozen=True, eq=False)
class WithUncertainty:
    """An estimator whose estimates carry a kind of uncertainty."""

    estimator: Estimator
    uncertainty: Uncertainty

    @property
    def side(self) -> int:
        return self.estimator.side

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        estimates = self.uncertainty.kind.estimate(self.estimator, images)
        calibration = self.uncertainty.calibration
        return [calibration.applied(each) for each in estimates] if calibration else estimates


def with_scores(estimates: Sequence[Estimate], scores: Array) -> list[Estimate]:
    """The estimates with these raw scores in place of any uncertainty of their own."""
    return [
        replace(estimate, uncertainty=float(score), radius90=None)
        for estimate, score in zip(estimates, scores, strict=True)
    ]


def lights_of(estimates: Sequence[Estimate]) -> Array:
    if any(estimate.light.ndim != 1 for estimate in estimates):
        raise UserError(
            "This method gives a light map, and that kind of uncertainty scores one light. "
            "Leave the kind out, and return (light map, uncertainty map)."
        )
    return np.array([estimate.light for estimate in estimates]).reshape(-1, 3)


def held_out_scores(kind: Kind, evidence: Evidence) -> Array:
    """A kind's raw score for each held-out image."""
    return np.array(
        [
            estimate.uncertainty
            for part in evidence.held_out
            for batch in batches(part.images)
            for estimate in kind.estimate(part.estimator, batch)
        ]
    )
