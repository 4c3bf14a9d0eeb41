"""The estimator: the density's median is the light, and its expected error the uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np
import torch
from torch import Tensor

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.estimators.base import Density, Estimate, State
from ccbench.estimators.chroma_density.cameras import Acquaintance, Cameras
from ccbench.estimators.chroma_density.candidates import candidates
from ccbench.estimators.chroma_density.cues import CueNetwork
from ccbench.estimators.chroma_density.grid import COLUMNS, ROWS
from ccbench.estimators.chroma_density.network import SIZE, DensityNetwork
from ccbench.estimators.chroma_density.trunk import TrunkNetwork
from ccbench.estimators.states import shaped
from ccbench.estimators.tensors import chunks, planes_of, weights_of, with_weights
from ccbench.imaging.image import Image

_DESIGNS = {each.design: each for each in (CueNetwork, TrunkNetwork)}
_IMAGES_PER_PASS = {"cpu": 16, "cuda": 512}
_MOST_DEGREES = 180.0


def uncalibrated() -> Array:
    """The density as it stands. Nine in ten of a round Gaussian lie within 1.71 of its mean."""
    return np.tile([1.0, 1.71], (len(Acquaintance), 1))


def thumbnails(images: Sequence[Image]) -> Tensor:
    """N x 3 x 64 x 64. Pixels are picked, as in the training data: an average blends colours."""
    picking = cv2.INTER_NEAREST_EXACT
    return planes_of(cv2.resize(im.pixels, (SIZE, SIZE), interpolation=picking) for im in images)


@dataclass(frozen=True, eq=False)
class ChromaDensity:
    """The network, with what it knows of cameras and of its own errors.

    Attributes:
        calibration: for each `Acquaintance`, the factors from the density's expected error to
            the stated one, and from that to `radius90`.
    """

    network: DensityNetwork
    cameras: Cameras = field(default_factory=Cameras)
    calibration: Array = field(default_factory=uncalibrated)

    side = 4 * SIZE

    def to(self, device: torch.device | str) -> None:
        self.network.to(device)

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        count = _IMAGES_PER_PASS[self.network.bins.device.type]
        return [estimate for some in chunks(images, count) for estimate in self._estimates(some)]

    def white(self, image: Image) -> tuple[Array, Acquaintance]:
        """What an image is divided by on its way in, and how well that is known."""
        if image.domain == "photo":
            return np.ones(3), Acquaintance.MATRIX
        return self.cameras.white(image.matrix)

    def answers(self, planes: Tensor, whites: Tensor, acquaintance: Tensor) -> tuple[Tensor, ...]:
        """The lights, uncertainties and radii of thumbnails, then their densities' two parts."""
        known = (acquaintance != int(Acquaintance.NO_MATRIX)).float()
        posterior = self.network(planes / whites[..., None, None], known).times(whites)
        lights = posterior.median()
        scale, factor = planes.new_tensor(self.calibration)[acquaintance].unbind(1)
        uncertainty = scale * posterior.expected_error(lights)
        radius = (factor * uncertainty).clamp(max=_MOST_DEGREES)
        return lights, uncertainty, radius, posterior.log_probability.exp(), posterior.lights

    def state(self) -> State:
        learnt = {
            "stated": self.cameras.stated,
            "fitted": self.cameras.fitted,
            "calibration": self.calibration,
        }
        settings = {"domain": self.network.domain, "design": self.network.design}
        return State(settings, weights_of(self.network) | learnt)

    @classmethod
    def from_state(cls, state: State) -> Self:
        design = _DESIGNS[state.settings.get("design", TrunkNetwork.design)]
        network = with_weights(design(state.settings["domain"]), state)
        stated, fitted = (state.arrays[key].reshape(-1, 3) for key in ("stated", "fitted"))
        calibration = shaped(state, "calibration", len(Acquaintance), 2)
        if stated.shape != fitted.shape or (fitted <= 0).any() or (calibration <= 0).any():
            raise ValueError("its cameras or its calibration make no sense")
        return cls(network, Cameras(stated, fitted), calibration)

    @torch.inference_mode()
    def _estimates(self, images: Sequence[Image]) -> list[Estimate]:
        whites, acquaintance = zip(*map(self.white, images), strict=True)
        planes = thumbnails(images).to(self.network.bins.device)
        answers = self.answers(
            planes,
            planes.new_tensor(np.array(whites)),
            torch.tensor(acquaintance, device=planes.device),
        )
        estimates = []
        for light, uncertainty, radius, probability, lights in zip(
            *(each.cpu().numpy() for each in answers), strict=True
        ):
            density = _density(probability, lights)
            estimates.append(
                Estimate(
                    unit(light), float(uncertainty), float(radius), {}, density, candidates(density)
                )
            )
        return estimates


def _density(probability: Array, lights: Array) -> Density:
    """On the grid alone: the weight of "no cast" goes to the cell that is nearest to it."""
    cells = probability[:-1].copy()
    cells[(lights[:, -1] @ lights[:, :-1]).argmax()] += probability[-1]
    shape = (2 * ROWS, 2 * COLUMNS)
    return Density(lights[:, :-1].T.reshape(*shape, 3), cells.reshape(shape))
