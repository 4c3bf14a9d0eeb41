"""The methods that visitors may run, and the photos that they have open."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.imaging.image import Image
from ccbench.methods.device import check_device
from ccbench.methods.load import MethodSource, is_installed, load_method
from ccbench.methods.method import Method
from ccbench.methods.registry import ESTIMATORS
from ccbench.pipeline.controls import Controls
from ccbench.pipeline.correction import Corrector
from ccbench.pipeline.outputs import Saving
from ccbench.pipeline.proof import Proof, open_proof
from ccbench.tables.wording import quoted
from webapp.failures import explain
from webapp.settings import Settings

MOST_OPEN_PHOTOS = 32


@dataclass(frozen=True)
class Opening:
    """A photo, and how it is to be read. An empty `method` is the default one."""

    path: Path
    method: str = ""
    mixed: bool = False
    linear: bool = False


class _HostsMethod(Method):
    """Its failures quote the host's own code and files, which are not for visitors."""

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        try:
            return super().estimate(images)
        except UserError as error:
            raise UserError(f"{self.name} failed. {explain(error.__cause__ or error)}") from None


class Darkroom:
    """A visitor's text only ever picks from the host's list, since a method can name a file.

    Attributes:
        offered: the names that the page lists.
        pixelwise: those of them that give a map of lights.
    """

    def __init__(self, settings: Settings) -> None:
        check_device(settings.device)
        self.device = settings.device
        self._sources: dict[str, MethodSource]
        if settings.methods:
            listed = [
                _HostsMethod(**vars(load_method(each, self.device))) for each in settings.methods
            ]
            self._sources = {method.name: method for method in listed}
            self.offered = list(self._sources)
            self.pixelwise = [method.name for method in listed if method.pixelwise]
        else:
            installed = list(filter(is_installed, ESTIMATORS))
            paired = [f"{name}+{kind}" for name in installed for kind in ESTIMATORS[name].kinds]
            self._sources = {name: name for name in (*installed, *paired)}
            self.offered = list(map(_with_uncertainty, installed))
            self.pixelwise = [name for name in installed if ESTIMATORS[name].pixelwise]
        self._host_chose = bool(settings.methods)
        self._open: OrderedDict[Opening, Proof] = OrderedDict()
        self._lock = threading.Lock()

    def source(self, name: str | None, mixed: bool = False) -> MethodSource | None:
        """With no name: the first that the host lists, or else None for the best built-in one."""
        if name:
            if name not in self._sources:
                known = ", ".join(self.offered)
                raise UserError(f"This server has no method {quoted(name)}. Choose from {known}.")
            return self._sources[name]
        if mixed and not self.pixelwise:
            raise UserError("This server has no method for mixed light. Correct for one light.")
        names = self.pixelwise if mixed else self.offered
        return self._sources[names[0]] if self._host_chose else None

    def corrector(self, name: str | None, mixed: bool, controls: Controls) -> Corrector:
        return Corrector(self.source(name, mixed), mixed, self.device, controls)

    def proof(self, opening: Opening) -> Proof:
        """Decoded and estimated once, unless many other photos have been opened since."""
        if not opening.path.exists():
            raise UserError("This photo has had its time here, and is deleted. Upload it again.")
        with self._lock:
            proof = self._open.get(opening)
        if proof is None:
            method = self.source(opening.method, opening.mixed)
            proof = open_proof(
                opening.path, method, linear=opening.linear, mixed=opening.mixed, device=self.device
            )
        with self._lock:
            self._open[opening] = proof
            self._open.move_to_end(opening)
            if len(self._open) > MOST_OPEN_PHOTOS:
                self._open.popitem(last=False)
        return proof

    def forget_deleted(self) -> None:
        with self._lock:
            for opening in [each for each in self._open if not each.path.exists()]:
                del self._open[opening]


def saving(format: str | None, quality: float | None) -> Saving:
    """No download from the app says where its photo was taken."""
    return Saving(format or None, round(quality) if quality else None, location=False)


def _with_uncertainty(name: str) -> str:
    entry = ESTIMATORS[name]
    states_one = entry.own_uncertainty or "single-shot" in entry.kinds
    return f"{name}+epistemic" if "epistemic" in entry.kinds and not states_one else name
