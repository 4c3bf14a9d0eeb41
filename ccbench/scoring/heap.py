"""Scoring works through many arrays of a few hundred kilobytes, one after another."""

import numpy as np


def keep_heap() -> None:
    """Spare a third of the time, which goes on giving their memory back and asking for it again.

    glibc stops doing that for blocks smaller than the largest that it has seen freed.
    """
    np.empty(16 << 20, np.uint8)
