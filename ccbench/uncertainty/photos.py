"""Errors that were calibrated on raw images, restated for finished photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ccbench.estimators.base import Estimate, Estimator
from ccbench.imaging.image import Image

STRETCH = 2.0
"""A sensor's channels overlap, so near white the same colour difference is about this many times
as large an angle in linear sRGB as in a camera's own RGB."""


@dataclass(frozen=True, eq=False)
class CalibratedOnRaw:
    """An estimator whose stated degrees are stretched where the image is a photo."""

    estimator: Estimator

    @property
    def side(self) -> int:
        return self.estimator.side

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        return [
            _stretched(estimate) if image.domain == "photo" else estimate
            for image, estimate in zip(images, self.estimator.estimate(images), strict=True)
        ]


def _stretched(estimate: Estimate) -> Estimate:
    uncertainty, radius90 = (
        degrees and min(STRETCH * degrees, 180.0)
        for degrees in (estimate.uncertainty, estimate.radius90)
    )
    return replace(estimate, uncertainty=uncertainty, radius90=radius90)
