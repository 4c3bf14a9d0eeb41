"""Groups, each of them one scene, and the splits and folds that keep them whole."""

import math
from collections.abc import Hashable, Iterable

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted


def numbered(keys: Iterable[Hashable]) -> Array:
    """0, 1, 2... in order of first appearance, so that a number tells nothing of its key."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def groups_of(truth: Truth) -> Array:
    """Each row's group: its `group` cell or, without one, the rows with an identical label."""
    width = math.prod(truth.lights.shape[1:])
    labels = np.ascontiguousarray(truth.lights.reshape(len(truth), width) + 0.0)
    keys = labels.view(f"V{labels.shape[1] * labels.itemsize}").ravel().tolist()
    if "group" in truth.columns:
        keys = [group or label for group, label in zip(truth.columns["group"], keys, strict=True)]
    return numbered(keys)


def split_groups(groups: Array, share: float, seed: int) -> Array:
    """A mask of random whole groups with about `share` of the rows, never all or none."""
    groups, sizes = _sized(groups, 2)
    order = np.random.default_rng(seed).permutation(len(sizes))
    taken = np.abs(np.cumsum(sizes[order])[:-1] - share * len(groups)).argmin() + 1
    return np.isin(groups, order[:taken])


def fold_groups(groups: Array, folds: int, seed: int = 0) -> Array:
    """Each row's fold, from 0: whole groups at random, in folds of nearly equal size."""
    groups, sizes = _sized(groups, folds)
    order = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, filled = np.empty(len(sizes), dtype=np.int64), [0] * folds
    for group in order[np.argsort(-sizes[order], kind="stable")].tolist():
        fold_of[group] = fold = filled.index(min(filled))
        filled[fold] += sizes[group]
    return fold_of[groups]


def _sized(groups: Array, parts: int) -> tuple[Array, Array]:
    groups = numbered(groups.tolist())
    sizes = np.bincount(groups)
    if len(sizes) < parts:
        raise UserError(
            f"The images form {counted(len(sizes), 'scene')} (a group, or images with one label), "
            f"which cannot be cut into {parts} parts. Add images of other scenes."
        )
    return groups, sizes
