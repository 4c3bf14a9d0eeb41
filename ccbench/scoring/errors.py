"""An entry's per-image errors: all that scoring needs to know, whatever the track."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ccbench.color.arrays import Array


@dataclass(frozen=True, eq=False)
class Errors:
    """One row for each scored row of the truth, in its order.

    Attributes:
        kinds: the errors of each group of measures: "recovery", "reproduction", "two_lights".
        estimates: the predicted lights; of a map, its mean colour.
        notices: what the user should know about the file. None depends on a label.
    """

    ids: Array
    kinds: Mapping[str, Array]
    estimates: Array
    uncertainty: Array | None = None
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def recovery(self) -> Array:
        return self.kinds["recovery"]

    def take(self, rows: Array) -> "Errors":
        """Some rows, by index or by mask."""
        return replace(
            self,
            ids=self.ids[rows],
            kinds={kind: values[rows] for kind, values in self.kinds.items()},
            estimates=self.estimates[rows],
            uncertainty=None if self.uncertainty is None else self.uncertainty[rows],
        )
