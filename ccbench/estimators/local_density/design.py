"""The sizes and rules of a `local-density` model, which its file names by a number."""

from collections.abc import Mapping
from dataclasses import dataclass

from ccbench.imaging.image import Domain


@dataclass(frozen=True)
class Design:
    """Stored models depend on every value of theirs: to change one, add a design.

    Attributes:
        widths: of the U-Net's four levels.
        middle: the extra convolutions of its third level.
        patterns: how many patterns of light it draws; with any, the camera's white votes too.
        doubts: how many of the signs in `Findings.doubts` make the uncertainty.
        ranker: the width of the network that spreads it over the image, or 0 for none.
        flat_below: the probability of a second light at which a map leaves flat, for a known
            white and for an unknown camera. Where `chroma-density` is at its best, more is asked.
    """

    widths: tuple[int, ...]
    middle: int
    patterns: int
    doubts: int
    ranker: int
    flat_below: Mapping[Domain, tuple[float, float]]


DESIGNS = {
    1: Design((16, 28, 48, 64), 1, 0, 3, 0, {"raw": (0.6, 0.3), "photo": (0.6, 0.3)}),
    2: Design((24, 48, 64, 80), 2, 3, 5, 16, {"raw": (0.7, 0.3), "photo": (0.5, 0.5)}),
}
