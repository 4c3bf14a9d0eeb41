"""From a raw uncertainty score to an expected error in degrees, and to a conformal radius."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, State
from ccbench.estimators.states import bounded, shaped

COVERAGE = 0.9
_LEVELS = np.linspace(0, 1, 21)
_IMAGES_PER_SEGMENT = 150
_MOST_SEGMENTS = 4
_FOLDS = 5
_LEAST_DEGREES = 1e-3
_MOST_DEGREES = 180.0


def conformal_factor(expected: Array, errors: Array) -> float | None:
    """The q for which q x expected covers nine new errors in ten; None under nine images."""
    rank = math.ceil(round((len(errors) + 1) * COVERAGE, 9))
    if rank > len(errors):
        return None
    return float(np.sort(errors / np.maximum(expected, _LEAST_DEGREES))[rank - 1])


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising, piecewise linear map. It has no flat step, so it keeps the order of the scores.

    Attributes:
        scores: evenly spaced quantiles of the held-out scores, times `sign`.
        degrees: the expected error at each of them.
        sign: -1 for a learnt score that falls as the error rises.
        factor: radius90 over the expected error; None if there were too few images to tell.
    """

    scores: Array
    degrees: Array
    sign: float = 1.0
    factor: float | None = None

    @classmethod
    def fit(cls, scores: Array, errors: Array, either_sign: bool = False) -> Self:
        """Fit to held-out scores. The radius comes from scores that the map did not see."""
        scores = np.asarray(scores, dtype=np.float64)
        falls = either_sign and np.dot(scores - scores.mean(), errors) < 0
        sign = -1.0 if falls else 1.0
        signed = sign * scores
        folds = np.arange(len(scores)) % _FOLDS
        expected = np.empty(len(scores))
        for fold in np.unique(folds):
            rest = folds != fold if len(scores) > 1 else folds == fold
            expected[folds == fold] = cls(*_curve(signed[rest], errors[rest]))(
                signed[folds == fold]
            )
        return cls(*_curve(signed, errors), sign, conformal_factor(expected, errors))

    def __call__(self, scores: ArrayLike) -> Array:
        """The expected error. Past the fitted scores it goes on rising, or decays towards zero."""
        signed = self.sign * np.asarray(scores, dtype=np.float64)
        span = self.scores[-1] - self.scores[0]
        slope = (self.degrees[-1] - self.degrees[0]) / span if span > 0 else 0.0
        above = slope * np.maximum(signed - self.scores[-1], 0)
        below = slope * np.maximum(self.scores[0] - signed, 0) / self.degrees[0]
        inside = np.interp(signed, self.scores, self.degrees)
        return np.asarray(np.minimum(inside / (1 + below) + above, _MOST_DEGREES))

    def quantile(self, share: float) -> float:
        """The expected error that this share of the held-out images stayed under."""
        return float(np.interp(share, _LEVELS, self.degrees))

    def applied(self, estimate: Estimate) -> Estimate:
        """The estimate with its raw score in degrees, and with its radius."""
        if estimate.uncertainty is None:
            return estimate
        degrees = float(self(estimate.uncertainty))
        radius = None if self.factor is None else min(self.factor * degrees, _MOST_DEGREES)
        return replace(estimate, uncertainty=degrees, radius90=radius)

    def state(self) -> State:
        arrays = {"scores": self.scores, "degrees": self.degrees}
        return State({"sign": self.sign, "factor": self.factor}, arrays)

    @classmethod
    def from_state(cls, state: State) -> Self:
        scores, degrees = (shaped(state, name, len(_LEVELS)) for name in ("scores", "degrees"))
        if degrees[0] <= 0 or (np.diff(scores) < 0).any() or (np.diff(degrees) < -1e-9).any():
            raise ValueError("the calibration does not rise")
        factor = None if state.settings["factor"] is None else bounded(state, "factor", 0, 1e9)
        return cls(scores, degrees, bounded(state, "sign", -1, 1), factor)


def _curve(scores: Array, errors: Array) -> tuple[Array, Array]:
    """Least squares over ramps that may only rise: one for a few images, more for many."""
    from scipy.optimize import nnls

    knots = np.quantile(scores, _LEVELS)
    segments = int(np.clip(len(scores) // _IMAGES_PER_SEGMENT, 1, _MOST_SEGMENTS))
    edges = np.unique(np.quantile(scores, np.linspace(0, 1, segments + 1)))

    def design(values: Array) -> Array:
        ramps = np.clip((values[:, None] - edges[:-1]) / np.diff(edges), 0, 1)
        return np.column_stack([np.ones(len(values)), ramps])

    # Each weight has a floor: the first keeps the map positive, the others keep it rising.
    mean = max(float(errors.mean()), _LEAST_DEGREES)
    floors = mean * np.array([0.15] + [0.05 / segments] * (len(edges) - 1))
    weights, _ = nnls(design(scores), errors - design(scores) @ floors)
    return knots, design(knots) @ (weights + floors)
