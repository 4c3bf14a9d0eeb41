"""Dual-shot uncertainty for estimators that are not networks: a second model predicts the error.

Buzzelli and Bianco, "Uncertainty estimation in color constancy" (2025), section 1.3.2. Least
squares maximises the correlation that dominates their loss.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self, cast

import numpy as np

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.estimators.batches import batches
from ccbench.estimators.featured import Featured
from ccbench.estimators.states import shaped
from ccbench.imaging.image import Image
from ccbench.uncertainty.base import Evidence, with_scores

_MOST_CENTRES = 128
_WIDTHS = (1.0, 2.0, 4.0)
_PENALTIES = 10.0 ** np.arange(-3, 3)
_WHITENING_FLOOR = 0.01


@dataclass(frozen=True, eq=False)
class DualShot:
    """Ridge regression on Gaussian bumps in the space of the estimator's own features.

    The features are whitened, which brings out their disagreements. The regression is on the
    error's shortfall from its worst case, so that an image far from every bump scores high.
    """

    mean: Array
    whitening: Array
    centres: Array
    weights: Array
    learnt_sign: ClassVar[bool] = False

    @classmethod
    def fit(cls, evidence: Evidence) -> tuple[Self, Array]:
        """The width and the penalty are chosen, and the scores given, by leaving one out."""
        features = np.concatenate(
            [
                cast(Featured, part.estimator).features(batch)
                for part in evidence.held_out
                for batch in batches(part.images)
            ]
        )
        target = evidence.errors - np.quantile(evidence.errors, 0.95)
        mean = features.mean(axis=0)
        whitening = _whitening(features - mean)
        fits = []
        for width in _WIDTHS:
            points = (features - mean) @ whitening / width
            centres = points[:: -(-len(points) // _MOST_CENTRES)]
            for weights, left_out in _ridges(_bumps(points, centres), target):
                fits.append((cls(mean, whitening / width, centres, weights), left_out))
        return min(fits, key=lambda fit: float(np.mean((fit[1] - target) ** 2)))

    def estimate(self, estimator: Estimator, images: Sequence[Image]) -> list[Estimate]:
        featured = cast(Featured, estimator)
        features = featured.features(images)
        scores = _bumps((features - self.mean) @ self.whitening, self.centres) @ self.weights
        return with_scores([Estimate(light) for light in featured.predict(features)], scores)

    def state(self) -> State:
        return State({}, vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        mean, weights = shaped(state, "mean", None), shaped(state, "weights", None)
        whitening = shaped(state, "whitening", len(mean), len(mean))
        return cls(mean, whitening, shaped(state, "centres", len(weights), len(mean)), weights)


def _whitening(centred: Array) -> Array:
    """To a total variance of about 1, without blowing up directions that barely vary."""
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    scales = variances + _WHITENING_FLOOR * variances.mean() + 1e-12
    return np.asarray(axes / np.sqrt(scales * len(variances)))


def _bumps(points: Array, centres: Array) -> Array:
    squares = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
    return np.asarray(np.exp(-np.maximum(squares, 0)))


def _ridges(design: Array, target: Array) -> list[tuple[Array, Array]]:
    """For each penalty, the weights, and each row's prediction from all the other rows."""
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    fits = []
    for penalty in _PENALTIES:
        gains = singular / (singular**2 + penalty)
        weights = right.T @ (gains * (left.T @ target))
        leverage = left**2 @ (gains * singular)
        fits.append((weights, target - (target - design @ weights) / (1 - leverage)))
    return fits
