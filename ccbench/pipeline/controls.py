"""What a person can change about a correction, and the light that follows from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.color.spaces import XYZ_TO_SRGB
from ccbench.color.temperature import KELVIN, TINT, from_temperature, to_temperature
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.imaging.balance import usable_light
from ccbench.imaging.encoding import Encoding
from ccbench.imaging.photo import Photo
from ccbench.imaging.sample import Box, patch_light

STRENGTH = (0.0, 2.0)
_RANGES = {"temperature": KELVIN, "tint": TINT, "strength": STRENGTH}


@dataclass(frozen=True, eq=False)
class Controls:
    """The settings of a correction. The defaults apply the estimate as it is.

    Attributes:
        light: RGB to use in place of the estimate, or a map of it, as `estimate` gives them.
        grey: a grey patch to measure the light from: left, top, width and height in pixels.
        candidate: which of the likely lights to use in place of the estimate, counting from 1.
        temperature: in kelvin. It replaces that of the light.
        tint: positive for a greener light. It replaces that of the light.
        strength: 0 leaves the camera's balance, and 1 is the whole correction.
    """

    light: ArrayLike | None = None
    grey: Box | None = None
    candidate: int | None = None
    temperature: float | None = None
    tint: float | None = None
    strength: float = 1.0

    def __post_init__(self) -> None:
        if sum(each is not None for each in (self.light, self.grey, self.candidate)) > 1:
            raise UserError("Give only one of a light, a grey patch and a candidate.")
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise UserError(f"The {name} is {value:g}. Give one from {low:g} to {high:g}.")
        if self.light is not None:
            _check_light(np.asarray(self.light))

    @property
    def source(self) -> str | None:
        """What gives the light, where it needs no estimate."""
        if self.grey is not None:
            return "grey-patch"
        both = self.temperature is not None and self.tint is not None
        return "given" if self.light is not None or both else None

    def chosen_light(self, photo: Photo, estimate: Estimate | None) -> Array:
        """The light, or the map, that these settings take a photo to be under."""
        light = self._start(photo, estimate)
        if self.temperature is None and self.tint is None:
            return light
        kelvin, tint = temperature_of(light, photo.encoding)
        wanted = light_of(
            kelvin if self.temperature is None else self.temperature,
            tint if self.tint is None else self.tint,
            photo.encoding,
        )
        for _ in range(3):  # gains move a map's mean only nearly as they move one light
            light = unit(usable_light(light) / usable_light(overall_light(light)) * wanted)
        return light

    def at_strength(self, light: Array, encoding: Encoding) -> Array:
        """The light to divide by: part of the way from the camera's balance to this one."""
        if self.strength == 1:
            return light
        start = usable_light(encoding.uncorrected)
        return np.asarray(start * (usable_light(light) / start) ** self.strength)

    def _start(self, photo: Photo, estimate: Estimate | None) -> Array:
        if self.light is not None:
            return unit(self.light)
        if self.grey is not None:
            return patch_light(photo, self.grey)
        if estimate is None:
            return photo.encoding.uncorrected
        if self.candidate is None:
            return estimate.light
        lights = [candidate.light for candidate in estimate.candidates] or [estimate.light]
        if not 1 <= self.candidate <= len(lights):
            raise UserError(
                f"There is no candidate {self.candidate}. Give one from 1 to {len(lights)}."
            )
        return lights[self.candidate - 1]


def overall_light(light: Array) -> Array:
    """A light at unit length, or the mean of a map of them."""
    return unit(unit(light).reshape(-1, 3).mean(axis=0))


def temperature_of(light: Array, encoding: Encoding) -> tuple[float, float]:
    """Kelvin and tint. Without a camera matrix they are nominal: its RGB is taken to be sRGB's."""
    return to_temperature(np.linalg.solve(_from_xyz(encoding), overall_light(light)))


def light_of(kelvin: float, tint: float, encoding: Encoding) -> Array:
    """The inverse of `temperature_of`."""
    return unit(usable_light(_from_xyz(encoding) @ from_temperature(kelvin, tint)))


def _from_xyz(encoding: Encoding) -> Array:
    return XYZ_TO_SRGB if encoding.matrix is None else encoding.matrix


def _check_light(light: Array) -> None:
    shaped = light.dtype.kind in "uif" and light.ndim in (1, 3) and light.shape[-1] == 3
    if not (shaped and light.size and np.isfinite(light).all()):
        raise UserError("The light is not three numbers. Give its red, green and blue.")
    if light.min() < 0 or (light.ndim == 1 and light.min() == 0):
        raise UserError("The light has a channel that is not above 0. Give three positive numbers.")
