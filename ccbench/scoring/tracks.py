"""A track is a reader and a per-image error. Everything after that is common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ccbench.color.angles import angle, reproduction_angle
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.scoring.errors import Errors
from ccbench.scoring.measures import Measure, measure_named, measures_of
from ccbench.scoring.pixel_wise import pixel_wise_errors
from ccbench.tables.predictions import Predictions, read_predictions
from ccbench.tables.source import Source
from ccbench.tables.truth import Truth


@dataclass(frozen=True)
class Track:
    """`errors(truth, source)` reads a file of predictions, checks it and measures it."""

    name: str
    label: str
    errors: Callable[[Truth, Source], Errors]
    default_measure: str = "recovery.mean"
    groups: tuple[str, ...] = ("recovery", "reproduction", "uncertainty")

    @property
    def measures(self) -> list[Measure]:
        return measures_of(*self.groups)

    def measure_key(self, name: str) -> str:
        """Of a measure as a user names it."""
        measure = measure_named(name)
        if measure.group not in self.groups:
            keys = ", ".join(other.key for other in self.measures)
            raise UserError(f"The {self.name} track has no measure {name!r}. Choose from {keys}.")
        return measure.key


def light_errors(lights: Array, predictions: Predictions) -> Errors:
    """Of predictions that are in the order of the true `lights`."""
    estimates = predictions.lights
    if lights.ndim == 3:
        kinds, estimates = _better_pairing(lights, estimates)
    else:
        kinds = {
            "recovery": angle(lights, estimates),
            "reproduction": reproduction_angle(lights, estimates),
        }
    return Errors(predictions.ids, kinds, estimates, predictions.uncertainty, predictions.notices)


def _better_pairing(lights: Array, estimates: Array) -> tuple[dict[str, Array], Array]:
    straight = reproduction_angle(lights, estimates)
    crossed = reproduction_angle(lights, estimates[:, ::-1])
    swap = ((crossed**2).sum(axis=1) < (straight**2).sum(axis=1))[:, None]
    reproduction = np.where(swap, crossed, straight)
    paired = np.where(swap[..., None], estimates[:, ::-1], estimates)
    kinds = {
        "recovery": angle(lights, paired).mean(axis=1),
        "reproduction": reproduction.mean(axis=1),
        "two_lights": (reproduction**2).sum(axis=1),
    }
    return kinds, paired


def _table_errors(truth: Truth, source: Source) -> Errors:
    return light_errors(truth.scored().lights, read_predictions(source, truth))


TRACKS: Mapping[str, Track] = {
    track.name: track
    for track in (
        Track("single-light", "Single light", _table_errors),
        Track(
            "two-lights",
            "Two lights",
            _table_errors,
            default_measure="two_lights.mean",
            groups=("two_lights", "recovery", "reproduction", "uncertainty"),
        ),
        Track("pixel-wise", "Pixel-wise", pixel_wise_errors),
    )
}


def track_of(truth: Truth) -> Track:
    if truth.maps is not None:
        return TRACKS["pixel-wise"]
    return TRACKS["two-lights" if truth.lights.ndim == 3 else "single-light"]


def errors_of(truth: Truth, predictions: Source) -> Errors:
    """Check a file of predictions against the truth, and measure each of `truth.scored()`."""
    return track_of(truth).errors(truth, predictions)
