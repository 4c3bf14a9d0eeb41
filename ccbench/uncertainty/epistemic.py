"""Epistemic uncertainty: how far the estimate lies from the lights that training met.

Buzzelli and Bianco, "Uncertainty estimation in color constancy" (2025), equations 8, 9 and 19.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ccbench.color.arc import to_arc
from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.estimators.camera import conversion, stored_camera
from ccbench.estimators.states import bounded, shaped
from ccbench.imaging.image import Image
from ccbench.uncertainty.agreement import agreement
from ccbench.uncertainty.base import Evidence, lights_of, with_scores

PERCENTILES = np.arange(51)
_MOST_POINTS = 512
_SAME_LIGHT = 1e-4
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Epistemic:
    """A percentile of the distances, in ARC, from the estimate to the training lights.

    Attributes:
        points: the training lights in ARC, in no order of the images. More than 512 are
            summarised by the means of 512 equally full cells.
        camera: the reference camera in whose RGB the distances are taken.
    """

    points: Array
    percentile: float
    camera: Array | None = None
    learnt_sign: ClassVar[bool] = False

    @classmethod
    def fit(cls, evidence: Evidence) -> tuple[Self, Array]:
        """Choose the percentile that best follows the held-out errors."""
        scores = landscape(evidence)
        best = int(np.argmax(agreement(scores, evidence.errors)))
        points = _summary(to_arc(evidence.lights), _MOST_POINTS)
        return cls(points, float(PERCENTILES[best]), evidence.camera), scores[best]

    def estimate(self, estimator: Estimator, images: Sequence[Image]) -> list[Estimate]:
        estimates = estimator.estimate(images)
        to_camera = np.array([conversion(image, self.camera) for image in images])
        distances = _distances(_arc(to_camera, lights_of(estimates)), self.points)
        return with_scores(estimates, np.percentile(distances, self.percentile, axis=1))

    def state(self) -> State:
        camera = {} if self.camera is None else {"camera": self.camera}
        return State({"percentile": self.percentile}, {"points": self.points, **camera})

    @classmethod
    def from_state(cls, state: State) -> Self:
        points = shaped(state, "points", None, 2)[:_MOST_POINTS]
        return cls(points, bounded(state, "percentile", 0, 100), stored_camera(state))


def landscape(evidence: Evidence) -> Array:
    """The score of each held-out image (columns) at each of `PERCENTILES` (rows).

    An image's own label is left out of the lights, as it will be for a new image.
    """
    points = _summary(to_arc(evidence.lights), _MOST_POINTS)
    blocks = []
    for part in evidence.held_out:
        to_camera = part.conversions(evidence.camera)
        estimates, labels = _arc(to_camera, part.lights), _arc(to_camera, part.truth)
        for start in range(0, len(labels), _BLOCK):
            others = _distances(labels[start : start + _BLOCK], points) > _SAME_LIGHT
            others[~others.any(axis=1)] = True
            distances = _distances(estimates[start : start + _BLOCK], points)
            blocks.append(_percentiles(distances, others))
    return np.concatenate(blocks).T


def _percentiles(values: Array, kept: Array) -> Array:
    """`PERCENTILES` of each row's kept values; `np.nanpercentile` would loop over the rows."""
    ordered = np.sort(np.where(kept, values, np.inf), axis=1)
    places = (kept.sum(axis=1, keepdims=True) - 1) * PERCENTILES / 100
    below, above = (
        np.take_along_axis(ordered, rounded.astype(int), axis=1)
        for rounded in (np.floor(places), np.ceil(places))
    )
    return np.asarray(below + (above - below) * (places % 1))


def _arc(to_camera: Array, lights: Array) -> Array:
    return to_arc((to_camera.reshape(-1, 3, 3) @ lights[..., None])[..., 0])


def _distances(estimates: Array, points: Array) -> Array:
    across, up = (estimates[:, axis, None] - points[:, axis] for axis in (0, 1))
    return np.asarray(np.sqrt(across * across + up * up))


def _summary(points: Array, most: int) -> Array:
    """Halve the points along their wider axis until there are `most` cells, a power of two."""
    if len(points) <= most:
        return np.asarray(points[np.lexsort(points.T)])
    if most == 1:
        return np.asarray(points.mean(axis=0, keepdims=True))
    points = points[np.argsort(points[:, np.argmax(points.var(axis=0))], kind="stable")]
    return np.concatenate([_summary(half, most // 2) for half in np.array_split(points, 2)])
