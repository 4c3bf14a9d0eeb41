"""One photo's correction: the light that was chosen for it, applied, saved and reported."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.color.angles import angle
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.imaging.balance import balanced, usable_light
from ccbench.imaging.encoding import Encoding
from ccbench.imaging.photo import Photo
from ccbench.methods.load import MethodSource
from ccbench.pipeline.controls import Controls, overall_light, temperature_of
from ccbench.pipeline.estimate import estimate_photo, method_for
from ccbench.pipeline.verdict import choices, verdict

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Correction:
    """The light of one photo, and how it was found.

    Attributes:
        method: the method's name, or "given" or "grey-patch" where none was run.
        light: RGB or a map of it, with the controls other than strength applied.
    """

    method: str
    estimate: Estimate | None
    light: Array
    controls: Controls
    encoding: Encoding

    @property
    def applied(self) -> Array:
        """The light that the photo is divided by."""
        return self.controls.at_strength(self.light, self.encoding)

    @property
    def spread(self) -> float | None:
        """The largest angle between a map's lights and their mean, in degrees."""
        if self.light.ndim == 1:
            return None
        return round(float(angle(usable_light(self.light), overall_light(self.light)).max()), 1)

    def apply(self, photo: Photo, *, in_place: bool = False) -> Photo:
        return balanced(photo, self.applied, in_place=in_place)

    def record(self, source: Path, output: Path | None, dropped: tuple[str, ...]) -> dict[str, Any]:
        """What `ccbench correct --json` prints. A map is given as its mean light."""
        found, as_shot = self.estimate, self.encoding.as_shot
        likely = choices(found) if found else ()
        return {
            "input": str(source),
            "output": output and str(output),
            "method": self.method,
            **self._described(self.light),
            "spread": self.spread,
            "uncertainty": found and _number(found.uncertainty),
            "radius90": found and _number(found.radius90),
            "verdict": found and verdict(found),
            "candidates": [
                {**self._described(each.light), "probability": _number(each.probability)}
                for each in likely
            ],
            "as_shot": None if as_shot is None else self._described(as_shot),
            "dropped": list(dropped),
        }

    def _described(self, light: Array) -> dict[str, Any]:
        kelvin, tint = temperature_of(light, self.encoding)
        known = self.encoding.is_calibrated
        return {
            "illuminant": overall_light(light).tolist(),
            "temperature": round(kelvin) if known else None,
            "tint": round(tint, 1) if known else None,
        }


@dataclass(frozen=True, eq=False)
class Corrector:
    """How the light of each photo is found.

    Attributes:
        method, mixed, device: as for `ccbench.estimate`.
        series: the encoding of the photo that a given light was measured on.
    """

    method: MethodSource | None = None
    mixed: bool = False
    device: str = "auto"
    controls: Controls = field(default_factory=Controls)
    series: Encoding | None = None

    def for_series(self, reference: Photo) -> "Corrector":
        """Gives every photo of the same kind the light that this finds for one."""
        controls = Controls(self.correction(reference).light, strength=self.controls.strength)
        return Corrector(controls=controls, series=reference.encoding)

    def correction(self, photo: Photo) -> Correction:
        """Estimates the light, unless the controls give it."""
        controls = self.controls
        if self.series is not None:
            light = _carried(np.asarray(controls.light), self.series, photo.encoding)
            controls = replace(controls, light=light)
        name, found = controls.source, None
        if name is None:
            method = method_for(self.method, self.mixed, self.device)
            name, found = method.name, estimate_photo(photo, method)
            if self.mixed and found.light.ndim == 1 and not photo.is_grey:
                logger.warning("%s finds one light for a whole photo, even in mixed light.", name)
        light = controls.chosen_light(photo, found)
        return Correction(name, found, light, controls, photo.encoding)


def _carried(light: Array, origin: Encoding, target: Encoding) -> Array:
    """The same light as another photo records it: two cameras give one lamp different RGB."""
    if origin.domain != target.domain:
        raise UserError(
            "A RAW photo and a finished one cannot share a light. Take the light from a photo "
            "of the same kind."
        )
    if origin.matrix is not None and target.matrix is not None:
        return usable_light(light @ (target.matrix @ np.linalg.inv(origin.matrix)).T)
    if origin.is_calibrated != target.is_calibrated:
        raise UserError(
            "Two cameras cannot share a light unless both have a colour matrix. Take the light "
            "from a photo of the same camera."
        )
    return light


def _number(value: float | None) -> float | None:
    return None if value is None else float(value)
