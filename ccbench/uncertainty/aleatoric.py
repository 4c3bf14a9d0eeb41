"""Aleatoric uncertainty: how the estimate moves when the image is given another cast.

Buzzelli and Bianco, "Uncertainty estimation in color constancy" (2025), equations 4 to 6.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import cv2
import numpy as np

from ccbench.color.angles import angle
from ccbench.color.arc import from_arc
from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.estimators.batches import batches
from ccbench.estimators.states import bounded
from ccbench.imaging.image import Image
from ccbench.uncertainty.agreement import agreement
from ccbench.uncertainty.base import Evidence, lights_of, with_scores

STEP = 2.925
"""The spacing, in degrees of ARC, at which a square lattice has 629 points inside the gamut."""

FORMS = ("literal", "compensated")
"""The paper compares the two estimates as they are. The other form first divides the cast out of
the second, so that an estimator that follows a cast perfectly scores zero."""

_SEARCH_IMAGES = 200
_DECIMALS = 3


def _lattice() -> Array:
    steps = np.arange(-20, 21)
    cells = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return np.asarray(cells[(from_arc(cells * STEP) > 0).all(axis=1)])


_CELLS = _lattice()
PERTURBATIONS = _CELLS * STEP
"""The 629 casts, in ARC."""


@dataclass(frozen=True)
class Aleatoric:
    """One cast, in ARC, and one form. Unless it is fitted, the cast is a mild cyan."""

    cast: tuple[float, float] = (-3 * STEP, 0.0)
    form: str = "literal"
    learnt_sign: ClassVar[bool] = False

    @classmethod
    def fit(cls, evidence: Evidence) -> tuple[Self, Array]:
        """Search every fourth cast of the lattice, then twice more closely round the best."""
        sample = evidence.sample(_SEARCH_IMAGES)
        merits = np.full((len(FORMS), len(_CELLS)), -np.inf)
        centre = np.zeros(2)
        for spacing, reach in ((4, np.inf), (2, 2), (1, 1)):
            near = np.abs(_CELLS - centre).max(axis=1) <= reach
            cells = near & (_CELLS % spacing == 0).all(axis=1) & np.isinf(merits[0])
            cells &= _CELLS.any(axis=1)
            for form, scores in enumerate(landscape(sample, PERTURBATIONS[cells])):
                merits[form, cells] = agreement(scores, sample.errors)
            form, best = divmod(int(np.argmax(merits)), len(_CELLS))
            centre = _CELLS[best]
        x, y = PERTURBATIONS[best].tolist()
        return cls((x, y), FORMS[form]), landscape(evidence, PERTURBATIONS[[best]])[form, 0]

    def estimate(self, estimator: Estimator, images: Sequence[Image]) -> list[Estimate]:
        estimates = estimator.estimate(images)
        changes = _changes(estimator, images, lights_of(estimates), np.array(self.cast))
        return with_scores(estimates, changes[FORMS.index(self.form)])

    def state(self) -> State:
        return State({"x": self.cast[0], "y": self.cast[1], "form": self.form}, {})

    @classmethod
    def from_state(cls, state: State) -> Self:
        cast = bounded(state, "x", -60, 60), bounded(state, "y", -60, 60)
        if state.settings["form"] not in FORMS or from_arc(cast).min() <= 0:
            raise ValueError("its perturbation is not a known one")
        return cls(cast, state.settings["form"])


def landscape(evidence: Evidence, casts: Array = PERTURBATIONS) -> Array:
    """Scores by form, cast and held-out image. It costs one pass over the images for each cast."""
    blocks = []
    for part in evidence.held_out:
        done = 0
        for batch in batches(part.images):
            lights = part.lights[done : done + len(batch)]
            changes = [_changes(part.estimator, batch, lights, cast) for cast in casts]
            blocks.append(np.stack(changes, axis=1))
            done += len(batch)
    return np.concatenate(blocks, axis=2)


def _changes(estimator: Estimator, images: Sequence[Image], lights: Array, cast: Array) -> Array:
    """Both forms' scores, rounded so that arithmetic noise is never taken for a signal."""
    color = from_arc(cast)
    gains = color / color[1]
    moved = lights_of(estimator.estimate([_tinted(image, gains) for image in images]))
    return np.round([angle(lights, moved), angle(lights, moved / gains)], _DECIMALS)


def _tinted(image: Image, gains: Array) -> Image:
    """A photo's white must stay at 1, or the cast would look like clipping."""
    gains = gains / gains.max() if image.domain == "photo" else gains
    return replace(image, pixels=cv2.transform(image.pixels, np.diag(gains)))
