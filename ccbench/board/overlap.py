"""Which slices can be shown together without a difference of them exposing a few images.

A visitor who has the means of several slices also has every weighted sum of them. A slice of 100
images within one of 101 gives away the error of a single image, although both are large. So a set
of slices is safe only if every sum of their indicator vectors, and of the whole's, is either zero
or non-zero on at least `fewest` images.
"""

from collections.abc import Mapping

import numpy as np

from ccbench.color.arrays import Array

_TOLERANCE = 1e-9


def safe_slices(slices: Mapping[str, Array], fewest: int) -> list[str]:
    """The names of slices, given as masks over the same images, that are safe together.

    Larger slices are admitted first. The names keep their order.
    """
    admitted: list[str] = []
    cells = np.zeros(len(next(iter(slices.values()), ())), dtype=np.int64)
    members = np.ones((1, 1))
    for name in sorted(slices, key=lambda name: -slices[name].sum()):
        halves, finer, sizes = np.unique(
            2 * cells + slices[name], return_inverse=True, return_counts=True
        )
        with_it = np.column_stack([members[halves // 2], halves % 2])
        if _is_safe(with_it, sizes, fewest):
            admitted.append(name)
            cells, members = finer, with_it
    return [name for name in slices if name in admitted]


def _is_safe(members: Array, sizes: Array, fewest: int) -> bool:
    """`members` is cells x slices; a cell is the `sizes[i]` images that lie in the same slices.

    A sum that touches too few images must be zero on every large cell. Among such sums, one that
    lives on a set S of images is kept by the projection onto them, so that projection's diagonal
    adds up to at least 1 over S. If no `fewest - 1` images reach 1, there is no such sum.
    """
    large = sizes >= fewest
    values, vectors = np.linalg.eigh(members[large].T @ members[large])
    sums = members[~large] @ vectors[:, values < _TOLERANCE]
    if not sums.size:
        return True
    small = sizes[~large]
    basis, strengths, _ = np.linalg.svd(sums * np.sqrt(small)[:, None], full_matrices=False)
    diagonal = np.repeat((basis[:, strengths > 1e-6] ** 2).sum(axis=1) / small, small)
    return bool(np.sort(diagonal)[::-1][: fewest - 1].sum() < 1 - _TOLERANCE)
