"""One method's errors over several runs, and whether it really differs from another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccbench.color.arrays import Array
from ccbench.scoring.bootstrap import replicates
from ccbench.scoring.errors import Errors
from ccbench.scoring.figures import figures
from ccbench.scoring.measures import MEASURES
from ccbench.scoring.ranking import compare


@dataclass(frozen=True, eq=False)
class Outcome:
    """The errors of each run, on the same images, and the scene that each image shows."""

    runs: Sequence[Errors]
    groups: Array

    @cached_property
    def figures(self) -> dict[str, float | None]:
        """Each measure by key, averaged over the runs; None if any run leaves it undefined."""
        by_run = [figures(errors) for errors in self.runs]
        return {key: average([each[key] for each in by_run]) for key in by_run[0]}

    @cached_property
    def replicates(self) -> dict[str, Array]:
        """Those averages on each resample of the scenes."""
        by_run = [replicates(errors, self.groups) for errors in self.runs]
        return {key: np.mean([each[key] for each in by_run], axis=0) for key in by_run[0]}

    def minus(self, other: "Outcome", key: str) -> tuple[float | None, float | None, float | None]:
        """The difference in one measure, and both ends of its paired 95% interval."""
        ours, theirs = self.figures[key], other.figures[key]
        if ours is None or theirs is None:
            return None, None, None
        pair = self.replicates[key], other.replicates[key]
        comparison = compare(MEASURES[key], (ours, theirs), pair)
        low, high = comparison.interval or (None, None)
        return comparison.difference, low, high


def average(values: Sequence[float | None]) -> float | None:
    """None if there are no values, or if any is undefined."""
    defined = [value for value in values if value is not None]
    return sum(defined) / len(values) if values and len(defined) == len(values) else None
