"""Correct many photos, on every core, going on past those that fail."""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ccbench.errors import UserError
from ccbench.imaging.decode import read_photo
from ccbench.imaging.sidecars import SIDECARS, sidecar_name
from ccbench.imaging.strips import cores
from ccbench.methods.device import check_device
from ccbench.pipeline.correction import Corrector
from ccbench.pipeline.estimate import method_for
from ccbench.pipeline.outputs import Place, Saving, places, refuse_overwriting
from ccbench.pipeline.sidecar import write_sidecar

logger = logging.getLogger(__name__)

_MAX_WORKERS = 8  # each holds a decoded photo


@dataclass(frozen=True)
class Outcome:
    """What became of one photo: its `Correction.record`, an error, or neither if it was done."""

    source: Path
    record: dict[str, Any] | None = None
    error: str | None = None


@dataclass(frozen=True, eq=False)
class Batch:
    """What is done to each photo.

    Attributes:
        linear: whether the files hold a sensor's values, whatever they say.
        sidecar: "pp3" or "xmp", to write beside each RAW file.
        reference: a photo whose light, found by the corrector, is given to all the others.
        skip_existing: whether to go on with an earlier run, and write only what that did not.
    """

    corrector: Corrector = field(default_factory=Corrector)
    saving: Saving = field(default_factory=Saving)
    linear: bool = False
    sidecar: str | None = None
    reference: Path | None = None
    skip_existing: bool = False

    def __post_init__(self) -> None:
        check_device(self.corrector.device)
        if self.sidecar not in (None, *SIDECARS):
            raise UserError(f"There is no sidecar {self.sidecar!r}. Choose pp3 or xmp.")
        if self.sidecar and self.corrector.mixed:
            raise UserError("A sidecar holds one light, so it cannot correct mixed light.")

    def into_file(self, source: Path, output: Path) -> Outcome:
        """One photo, to a file that is replaced if it exists. A failure is raised."""
        self.saving.named_format(output)
        refuse_overwriting(output, [source, self.reference or source])
        if self.skip_existing and output.exists():
            return Outcome(source)
        return Outcome(source, self._prepared()._correct(source, output, named=True))

    def into_folder(
        self, sources: Sequence[Path], folder: Path | None, roots: Sequence[Path] = ()
    ) -> Iterator[Outcome]:
        """Outcomes in the order of the sources. Without a folder, only sidecars are written.

        A source that lies below one of the `roots` keeps the folders between them.
        """
        if folder is not None and folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file. For several photos, name a folder as the output.")
        batch = self._prepared()
        outputs: Sequence[Place | None] = [None] * len(sources)
        if folder is not None:
            outputs = places(sources, folder, self.saving, roots, self.skip_existing)
        pool = ThreadPoolExecutor(min(cores(), _MAX_WORKERS))
        try:
            yield from pool.map(batch._attempt, sources, outputs)
        finally:
            pool.shutdown(cancel_futures=True)

    def _prepared(self) -> "Batch":
        """Does once what all photos share: measuring the reference, or loading the method."""
        corrector = self.corrector
        if self.reference is not None:
            corrector = corrector.for_series(read_photo(self.reference, self.linear))
        elif corrector.method is not None:
            method = method_for(corrector.method, corrector.mixed, corrector.device)
            corrector = replace(corrector, method=method)
        return replace(self, corrector=corrector)

    def _attempt(self, source: Path, place: Place | None) -> Outcome:
        stem = place.stem if place else None
        try:
            if place.earlier if place else self._earlier_sidecar(source, None):
                return Outcome(source)
            return Outcome(source, self._correct(source, stem, named=False))
        except (UserError, OSError, MemoryError) as error:
            message = str(error) or "there is not enough memory for it."
            named = message if source.name in message else f"{source.name}: {message}"
            return Outcome(source, error=named)

    def _correct(self, source: Path, output: Path | None, named: bool) -> dict[str, Any]:
        photo = read_photo(source, self.linear)
        correction = self.corrector.correction(photo)
        extra = {}
        if self.sidecar and (photo.is_raw or output is None):
            folder = _sidecar_folder(source, output)
            earlier = self._earlier_sidecar(source, output)
            folder.mkdir(parents=True, exist_ok=True)
            extra["sidecar"] = str(
                earlier or write_sidecar(source, correction, self.sidecar, folder)
            )
        elif self.sidecar:
            logger.warning("%s is no RAW file, so it gets no sidecar.", source.name)
        if output is None:
            return correction.record(source, None, ()) | extra
        if not named:
            output = output.with_name(output.name + self.saving.suffix(photo, source))
        dropped = self.saving.write(correction.apply(photo, in_place=True), output)
        return correction.record(source, output, dropped) | extra

    def _earlier_sidecar(self, raw: Path, output: Path | None) -> Path | None:
        if not (self.skip_existing and self.sidecar):
            return None
        path = _sidecar_folder(raw, output) / sidecar_name(raw, self.sidecar)
        return path if path.exists() else None


def _sidecar_folder(raw: Path, output: Path | None) -> Path:
    """Beside the RAW file, where editors look; for a read-only one, beside the output."""
    return raw.parent if output is None or os.access(raw.parent, os.W_OK) else output.parent


def least_sure_first(records: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    def uncertainty(record: dict[str, Any]) -> float:
        return -math.inf if record["uncertainty"] is None else record["uncertainty"]

    return sorted(records, key=uncertainty, reverse=True)
