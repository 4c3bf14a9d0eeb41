"""What an estimator is, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from ccbench.color.arrays import Array
from ccbench.imaging.image import Image


@dataclass(frozen=True, eq=False)
class Candidate:
    """One likely light, with the probability of its neighbourhood."""

    light: Array
    probability: float


@dataclass(frozen=True, eq=False)
class Density:
    """A probability over lights: `probability` (n x n, sum 1) of each of `lights` (n x n x 3)."""

    lights: Array
    probability: Array


@dataclass(frozen=True, eq=False)
class Estimate:
    """The light of one image, in that image's own RGB.

    Attributes:
        light: RGB at unit length; from a pixel-wise method, an h x w x 3 map of such lights.
        uncertainty: higher is less sure. Once calibrated, it is the expected error in degrees.
        radius90: the angle, in degrees, within which the true light lies nine times in ten.
        maps: named per-pixel extras, such as "confidence" or "uncertainty".
        density: the probability over lights, from a method that has one.
        candidates: the distinct likely lights, likeliest first, from a method that has a density.
    """

    light: Array
    uncertainty: float | None = None
    radius90: float | None = None
    maps: Mapping[str, Array] = field(default_factory=dict)
    density: Density | None = None
    candidates: tuple[Candidate, ...] = ()


class Estimator(Protocol):
    """Maps images of any size to one estimate each. A black image gets a finite one too."""

    @property
    def side(self) -> int:
        """The long side beyond which more pixels do not help: callers may reduce to it."""

    def estimate(self, images: Sequence[Image]) -> list[Estimate]: ...


@dataclass(frozen=True, eq=False)
class State:
    """All that was learnt, as a model file holds it: JSON settings and named arrays."""

    settings: Mapping[str, Any]
    arrays: Mapping[str, Array]


class Storable(Protocol):
    """Something learnt that can be written to a model file and read back."""

    def state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self: ...
