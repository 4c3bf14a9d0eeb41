"""A method that is ready to run: an estimator with its uncertainty, its name and its origin."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ccbench.errors import UserError
from ccbench.estimators.base import Estimate, Estimator
from ccbench.imaging.image import Domain, Image
from ccbench.methods.device import device_memory, full_precision
from ccbench.methods.provenance import TrainingSet

log = logging.getLogger(__name__)

_IMAGES = {"raw": "raw images", "photo": "finished photos"}


@dataclass(frozen=True, eq=False)
class Variant:
    """A method as it runs on one domain.

    Attributes:
        estimator: with its uncertainty.
        plain: without the kind of uncertainty that was asked for.
        training: the data that its light or its uncertainty was learnt from.
        learnt: whether its light was.
    """

    estimator: Estimator
    plain: Estimator
    training: tuple[TrainingSet, ...] = ()
    learnt: bool = True

    def without_uncertainty(self) -> "Variant":
        return Variant(self.plain, self.plain, self.training if self.learnt else (), self.learnt)


@dataclass(frozen=True, eq=False)
class Method:
    """An `Estimator` that gives each image to the variant that was made for its domain.

    Attributes:
        base: the estimator's name in the registry, or the name of the user's own.
        kind: the kind of uncertainty that is attached to it.
        provisional: whether that kind was not fitted together with this estimator, so that the
            labelled rows of a folder may improve on it.
    """

    name: str
    base: str
    variants: Mapping[Domain, Variant]
    kind: str | None = None
    provisional: bool = False
    pixelwise: bool = False
    _noticed: set[Domain] = field(default_factory=set, repr=False)

    @property
    def side(self) -> int:
        return max(variant.estimator.side for variant in self.variants.values())

    @property
    def plain(self) -> "Method":
        """The same estimator without the attached kind of uncertainty."""
        variants = {domain: each.without_uncertainty() for domain, each in self.variants.items()}
        name = self.name.removesuffix(f"+{self.kind}")
        return Method(name, self.base, variants, pixelwise=self.pixelwise, _noticed=self._noticed)

    @property
    def training(self) -> tuple[TrainingSet, ...]:
        """Every data set that any variant learnt from."""
        return tuple(dict.fromkeys(s for each in self.variants.values() for s in each.training))

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        estimates: dict[int, Estimate] = {}
        for domain in {image.domain for image in images}:
            estimator = self._variant(domain).estimator
            rows = [row for row, image in enumerate(images) if image.domain == domain]
            with device_memory(), full_precision():
                answers = estimator.estimate([images[row].reduced(estimator.side) for row in rows])
            estimates.update(zip(rows, answers, strict=True))
        if not all(map(_is_finite, estimates.values())):
            raise UserError(
                f"{self.name} gave an estimate that is not finite, so its model is damaged. "
                "Copy the file again, or make one with `ccbench train`."
            )
        return [estimates[row] for row in range(len(images))]

    def _variant(self, domain: Domain) -> Variant:
        if domain in self.variants:
            return self.variants[domain]
        made_for, variant = next(iter(self.variants.items()))
        if domain not in self._noticed:
            self._noticed.add(domain)
            log.warning(
                "%s was made for %s, so its estimates for %s are less reliable.",
                self.name,
                _IMAGES[made_for],
                _IMAGES[domain],
            )
        return variant


def _is_finite(estimate: Estimate) -> bool:
    figures = (estimate.light, estimate.uncertainty or 0, estimate.radius90 or 0)
    return all(np.isfinite(figure).all() for figure in figures)
