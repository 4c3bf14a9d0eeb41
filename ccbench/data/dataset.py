"""A data set, whatever its layout on disk: the truth at once, and images when asked for."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.catalogue import Publication
from ccbench.errors import UserError
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted, examples

if TYPE_CHECKING:
    from ccbench.imaging.image import Image

logger = logging.getLogger(__name__)

# Each module has `open_layout(path) -> Dataset | None`, and the first that answers is taken.
LAYOUTS = (
    "ccbench.data.layouts.gehler_shi",
    "ccbench.data.layouts.simplecube",
    "ccbench.data.layouts.cube_challenge",
    "ccbench.data.layouts.cube_plus",
    "ccbench.data.layouts.nus",
    "ccbench.data.mixed.lsmi",
    "ccbench.data.mixed.folder",
    "ccbench.data.layouts.folder",
    "ccbench.data.layouts.intel_tau",
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images by id, with their labels where there are any.

    Attributes:
        folder: where its files lie.
        truth: one row for each of `ids`, in that order.
        find: lists the image files by id. It is not called until images are wanted.
        read: gives a file's linear pixels, with the black level removed and zero where masked.
        matrices: the XYZ-to-camera matrix of each camera; one named "" serves every image.
        publication: the published data set that it is, going by its layout or its checksum.
        fetched: whether ccbench itself got it from a place that anyone can read.
        chosen: the ids of a subset.
    """

    name: str
    folder: Path
    truth: Truth | None
    find: Callable[[], Mapping[str, Path]]
    read: Callable[[Path], Array]
    matrices: Mapping[str, Array] = field(default_factory=dict)
    publication: Publication | None = None
    fetched: bool = False
    chosen: tuple[str, ...] | None = None

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """The labelled images or, without a truth, all of them."""
        if self.truth is not None:
            return tuple(self.truth.ids)
        return tuple(self.found) if self.chosen is None else self.chosen

    def __len__(self) -> int:
        return len(self.ids)

    def labels(self) -> Truth:
        """The truth, for work that cannot do without one."""
        if self.truth is None:
            raise UserError(f"{self.folder}: it has no labels. Add a gt.csv of image,r,g,b.")
        return self.truth

    @cached_property
    def found(self) -> Mapping[str, Path]:
        """The image files that are there, labelled or not."""
        return self.find()

    @cached_property
    def files(self) -> Mapping[str, Path]:
        """The file of each id. A set that lacks any is refused, so none passes for whole."""
        missing = [id_ for id_ in self.ids if id_ not in self.found]
        if self.truth and len(missing) == len(self) and ".zip" in self.truth.name.lower():
            raise UserError(
                f"{self.truth.name}: images are not read from an archive. "
                "Unpack it, and name the folder."
            )
        if missing:
            raise UserError(
                f"{self.folder}: {len(missing):,} of the {len(self):,} labelled images are missing "
                f"({examples(missing)}). Add them as linear PNG, TIFF, PPM or PFM files, or make "
                "a data set of those that are there with `ccbench data prepare --partial`."
            )
        return {id_: self.found[id_] for id_ in self.ids}

    def image(self, id_: str, side: int | None = None) -> Image:
        """One image in linear light, with its long side at most `side`."""
        from ccbench.imaging.image import Image

        image = Image.of(self.read(self.files[id_]), "raw", self.matrix(id_))
        return image if side is None else image.reduced(side)

    def matrix(self, id_: str) -> Array | None:
        """The XYZ-to-camera matrix of the camera that took this image, if it is known."""
        return self.matrices.get(self._cameras.get(id_, ""), self.matrices.get(""))

    @cached_property
    def _cameras(self) -> dict[str, str]:
        if self.truth is None or "camera" not in self.truth.columns:
            return {}
        return dict(zip(self.ids, self.truth.columns["camera"], strict=True))

    def subset(self, ids: Iterable[str]) -> Dataset:
        """These images, in this order."""
        chosen = tuple(ids)
        row = {id_: index for index, id_ in enumerate(self.ids)}
        rows = np.array([row[id_] for id_ in chosen], dtype=int)
        truth = None if self.truth is None else self.truth.take(rows)
        return replace(self, truth=truth, chosen=chosen)

    def unlabelled(self) -> Dataset:
        """The images that lie in its folder without a label."""
        known = set(self.ids)
        rest = tuple(id_ for id_ in self.found if id_ not in known) if self.chosen is None else ()
        return replace(self, truth=None, chosen=rest)

    def to_predict(self) -> Dataset:
        """What a prediction file covers: the rows that are scored.

        Where only training rows have labels, as in what a held-out board hands out, that is every
        image without a label.
        """
        if self.truth is None:
            return self
        rest, train = self.unlabelled(), self.truth.in_split("train")
        if train.all():
            return rest if len(rest) else self
        if len(rest):
            logger.warning(
                "%s: left out for want of a label: %s (%s).",
                *(self.folder, counted(len(rest), "image"), examples(rest.ids)),
            )
        return self.subset(self.truth.ids[~train])


def open_dataset(path: str | Path) -> Dataset:
    """Open a data set folder, a published layout, or a truth file with or without images."""
    path = Path(path).expanduser()
    if not path.exists():
        raise UserError(f"{path}: there is no such file or folder. Check the path.")
    for module in LAYOUTS:
        dataset: Dataset | None = import_module(module).open_layout(path)
        if dataset is not None:
            return dataset
    raise UserError(
        f"{path}: not a data set. Give a folder that holds images/ and, if there are labels, "
        "gt.csv; or the top folder of a published data set as it was downloaded."
    )
