"""Regression trees on four simple colour features, which vote.

Cheng, Price, Cohen and Brown, "Effective learning-based illuminant estimation using simple
features" (2015).
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ccbench.color.arrays import Array
from ccbench.estimators.base import State
from ccbench.estimators.camera import positive
from ccbench.estimators.derivatives import selected
from ccbench.estimators.featured import Featured
from ccbench.estimators.states import bounded, shaped
from ccbench.estimators.trees import LEAVES, SPLITS, Trees
from ccbench.imaging.image import Image

_ROUNDS = 30
_FEATURES = 4
_NEAR_CLIPPING = 0.98
_BINS = 64
_PALETTE = 300
_BANDWIDTH = 0.1
_AGREEMENT = 0.025
_AGREEING_PAIRS = 3


@dataclass(frozen=True, eq=False)
class Cheng(Featured):
    """For each round and each feature, a tree for r and a tree for g."""

    trees: Trees

    @staticmethod
    def describe(image: Image) -> Array:
        """The (r, g) of the mean, brightest and dominant colours, and of the palette's mode."""
        pixels = selected(image.pixels, image.mask)
        if not pixels.any():
            return np.full(2 * _FEATURES, 1 / 3)
        channels = np.ascontiguousarray(pixels.T, dtype=np.float64) / pixels.max()
        kept = channels.max(axis=0) < _NEAR_CLIPPING
        channels = channels.compress(kept, axis=1) if channels[:, kept].any() else channels
        palette = _palette(channels)
        colors = [channels.mean(axis=1), channels[:, channels.sum(axis=0).argmax()], palette[0]]
        return np.append(_chromaticity(np.array(colors)), _mode(_chromaticity(palette)))

    @classmethod
    def fit_features(cls, features: Array, lights: Array) -> Self:
        """Each round gives more weight to one stretch of the lights, taken in order of r."""
        targets = _chromaticity(lights)
        places = np.argsort(np.argsort(targets[:, 0], kind="stable"))
        stride = math.ceil(len(lights) / (_ROUNDS + 1))
        trees = []
        for start in range(0, _ROUNDS * stride, stride):
            weights = np.where((start <= places) & (places < start + 2 * stride), _ROUNDS, 1.0)
            for columns in np.arange(2 * _FEATURES).reshape(_FEATURES, 2):
                trees += [Trees.fit(features, columns, target, weights) for target in targets.T]
        return cls(Trees.joined(trees))

    def predict(self, features: Array) -> Array:
        """The median of the rounds whose four answers agree, or of all if none does."""
        votes = self.trees.predict(features).reshape(len(features), _ROUNDS, _FEATURES, 2)
        first, second = np.triu_indices(_FEATURES, 1)
        gaps = np.linalg.norm(votes[:, :, first] - votes[:, :, second], axis=-1)
        agreeing = (gaps < _AGREEMENT).sum(axis=-1) >= _AGREEING_PAIRS
        agreeing[~agreeing.any(axis=1)] = True
        r, g = np.transpose(
            [np.median(each[kept], axis=(0, 1)) for each, kept in zip(votes, agreeing, strict=True)]
        )
        return positive(np.stack([r, g, 1 - r - g], axis=-1))

    def state(self) -> State:
        columns = self.trees.columns.astype(np.uint8)
        return State({"side": self.side}, {**vars(self.trees), "columns": columns})

    @classmethod
    def from_state(cls, state: State) -> Self:
        count = _ROUNDS * _FEATURES * 2
        trees = Trees(
            shaped(state, "columns", count, SPLITS).astype(np.intp),
            shaped(state, "thresholds", count, SPLITS),
            shaped(state, "values", count, LEAVES),
        )
        if trees.columns.min() < 0 or trees.columns.max() >= 2 * _FEATURES:
            raise ValueError("a tree reads a feature that does not exist")
        return cls(trees, side=int(bounded(state, "side", 1, cls.side)))


def _chromaticity(colors: Array) -> Array:
    return np.asarray(colors[..., :2] / colors.sum(axis=-1, keepdims=True))


def _palette(channels: Array) -> Array:
    """The mean colours of the fullest cells of an RGB histogram, fullest first.

    The bins fall just short of round fractions of the maximum, where quantised values pile up.
    """
    r, g, b = (channels * ((_BINS - 0.01) / channels.max())).astype(np.int32)
    _, cells, counts = np.unique((r * _BINS + g) * _BINS + b, False, True, True)
    sums = np.stack([np.bincount(cells, channel) for channel in channels], axis=-1)
    fullest = np.argsort(-counts, kind="stable")[:_PALETTE]
    return np.asarray(sums[fullest] / counts[fullest, None])


def _mode(points: Array) -> Array:
    """The point at which an Epanechnikov density of all of them is highest."""
    r, g = points.T
    squares = (r[:, None] - r) ** 2 + (g[:, None] - g) ** 2
    return np.asarray(points[np.minimum(squares, _BANDWIDTH**2).sum(axis=1).argmin()])
