"""A photo that is being adjusted: decoded and estimated once, and then kept small."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate
from ccbench.imaging.decode import read_photo
from ccbench.imaging.photo import Photo
from ccbench.imaging.preview import preview
from ccbench.imaging.sample import patch_light
from ccbench.methods.load import MethodSource
from ccbench.pipeline.controls import Controls
from ccbench.pipeline.correction import Correction
from ccbench.pipeline.estimate import estimate_photo, method_for
from ccbench.pipeline.outputs import Saving

PREVIEW_SIDE = 1400
_PICKER = 0.01  # the side of the grey picker, as a share of the photo's long side


@dataclass(frozen=True, eq=False)
class Proof:
    """A preview-sized copy of a photo file, with its estimate. Only `save` works at full size.

    Attributes:
        size: the width and height of the upright photo at full size.
    """

    path: Path
    linear: bool
    size: tuple[int, int]
    photo: Photo
    method: str
    estimate: Estimate

    def correction(self, controls: Controls) -> Correction:
        """Give a picked grey as `Controls.light`, since `Controls.grey` counts full-size pixels."""
        light = controls.chosen_light(self.photo, self.estimate)
        return Correction(self.method, self.estimate, light, controls, self.photo.encoding)

    def before(self) -> Array:
        """As 8-bit sRGB. A RAW file has its as-shot balance, or else that for daylight."""
        return preview(self.photo)

    def after(self, controls: Controls, side: int = PREVIEW_SIDE) -> Array:
        """As 8-bit sRGB."""
        return preview(self.photo.reduced(side), self.correction(controls).applied)

    def pick(self, x: float, y: float) -> Array:
        """The light on a grey spot, given as shares of the width and the height."""
        height, width = self.photo.pixels.shape[:2]
        side = max(1, min(round(_PICKER * max(height, width)), height, width))
        left = min(max(round(x * width - side / 2), 0), width - side)
        top = min(max(round(y * height - side / 2), 0), height - side)
        return patch_light(self.photo, (left, top, side, side))

    def save(self, folder: Path, controls: Controls, saving: Saving) -> dict[str, Any]:
        """Writes the full-size result into an empty folder, and returns its `Correction.record`."""
        photo, correction = read_photo(self.path, self.linear), self.correction(controls)
        output = folder / (self.path.stem + saving.suffix(photo, self.path))
        dropped = saving.write(correction.apply(photo, in_place=True), output)
        return correction.record(self.path, output, dropped)


def open_proof(
    path: Path,
    method: MethodSource | None = None,
    *,
    linear: bool = False,
    mixed: bool = False,
    device: str = "auto",
) -> Proof:
    """The arguments are those of `ccbench.estimate`."""
    photo = read_photo(path, linear)
    loaded = method_for(method, mixed, device)
    height, width = photo.pixels.shape[:2]
    small = photo.reduced(PREVIEW_SIDE)
    return Proof(path, linear, (width, height), small, loaded.name, estimate_photo(photo, loaded))
