"""Regression trees as arrays, so that they are stored without pickle and run without sklearn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ccbench.color.arrays import Array

DEPTH = 4
LEAVES = 2**DEPTH
SPLITS = LEAVES - 1


@dataclass(frozen=True, eq=False)
class Trees:
    """Complete binary trees, one a row, in which node n has the children 2n + 1 and 2n + 2.

    Attributes:
        columns: the feature that each split reads.
        thresholds: a larger feature goes to the second child.
        values: each leaf's answer.
    """

    columns: Array
    thresholds: Array
    values: Array

    @classmethod
    def fit(cls, features: Array, columns: Array, target: Array, weights: Array) -> Self:
        """One tree, which reads only these columns."""
        from sklearn.tree import DecisionTreeRegressor

        tree = DecisionTreeRegressor(max_depth=DEPTH, random_state=0)
        tree.fit(features[:, columns], target, sample_weight=weights)
        nodes = _completed(tree.tree_)
        splits, leaves = nodes[:SPLITS], nodes[SPLITS:]
        read = columns[np.maximum(tree.tree_.feature[splits], 0)]
        return cls(read[None], tree.tree_.threshold[splits][None], tree.tree_.value[leaves, 0].T)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    def predict(self, features: Array) -> Array:
        """Each tree's answer (columns) for each row of features."""
        rows, trees = np.ogrid[: len(features), : len(self.values)]
        nodes = np.zeros((len(features), len(self.values)), dtype=np.intp)
        for _ in range(DEPTH):
            larger = features[rows, self.columns[trees, nodes]] > self.thresholds[trees, nodes]
            nodes = 2 * nodes + 1 + larger
        return np.asarray(self.values[trees, nodes - SPLITS])


def _completed(tree: Any) -> list[int]:
    """The fitted node at each place of a complete tree. An early leaf is both its own children."""
    nodes = [0]
    for place in range(SPLITS):
        node = nodes[place]
        children = [tree.children_left[node], tree.children_right[node]]
        nodes += children if children[0] >= 0 else [node, node]
    return nodes
