"""One photo's correction: the light that was chosen for it, applied, saved and reported."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.imaging.balance import balanced
from ccbench.imaging.encoding import Encoding
from ccbench.imaging.image import Domain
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
        series_domain: the kind of photo that a given light was measured on.
    """

    method: MethodSource | None = None
    mixed: bool = False
    device: str = "auto"
    controls: Controls = field(default_factory=Controls)
    series_domain: Domain | None = None

    def for_series(self, reference: Photo) -> "Corrector":
        """Gives every photo of the same kind the light that this finds for one."""
        controls = Controls(self.correction(reference).light, strength=self.controls.strength)
        return Corrector(controls=controls, series_domain=reference.encoding.domain)

    def correction(self, photo: Photo) -> Correction:
        """Estimates the light, unless the controls give it."""
        if self.series_domain not in (None, photo.encoding.domain):
            raise UserError(
                "A RAW photo and a finished one cannot share a light. Take the light from a photo "
                "of the same kind."
            )
        name, found = self.controls.source, None
        if name is None:
            method = method_for(self.method, self.mixed, self.device)
            name, found = method.name, estimate_photo(photo, method)
            if self.mixed and found.light.ndim == 1 and not photo.is_grey:
                logger.warning("%s finds one light for a whole photo, even in mixed light.", name)
        light = self.controls.chosen_light(photo, found)
        return Correction(name, found, light, self.controls, photo.encoding)


def _number(value: float | None) -> float | None:
    return None if value is None else float(value)
