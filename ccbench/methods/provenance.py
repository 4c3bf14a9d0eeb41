"""What a model was trained on, kept so that its images can be recognised but not listed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.catalogue import publication_with
from ccbench.data.dataset import Dataset
from ccbench.imaging.image import Image

_MOST_FINGERPRINTS = 512
_FEATURELESS = 0
_CHROMA_STEP = 0.02

_PUBLISHED = {
    ("gehler-shi", 568): ("gehler-shi",),
    ("cube-plus", 1707): ("cube-plus", "simplecube"),
    ("nus-8", 1736): ("nus-8",),
    ("intel-tau-part", 1700): ("intel-tau",),
}
"""The shipped models' training sets, by name and size, and the publications that show their scenes.
They are thumbnails of picked pixels, whose fingerprints are not those of the published files."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """One data set's name, how many of its images were used, and fingerprints of a sample."""

    name: str
    images: int
    fingerprints: Array

    @classmethod
    def of(cls, name: str, prints: Sequence[int]) -> "TrainingSet":
        """From the `fingerprint` of each image, in its own camera's RGB."""
        rows = np.linspace(0, len(prints) - 1, min(len(prints), _MOST_FINGERPRINTS)).astype(int)
        sample = {prints[row] for row in rows} - {_FEATURELESS}
        return cls(name, len(prints), np.array(sorted(sample), dtype=np.int64))


def fingerprint(image: Image) -> int:
    """A hash of the coarse layout and the mean colour: name, exposure and size barely matter."""
    coarse = image.resized(9, 8).pixels
    brighter = coarse[:, 1:, 1] > 1.02 * coarse[:, :-1, 1]
    mean = coarse.mean(axis=(0, 1))
    if not 8 <= brighter.sum() <= 56 or mean.min() <= 0:
        return _FEATURELESS
    chroma = np.round(np.log(mean / mean[1]) / _CHROMA_STEP).astype("<i2")
    digest = blake2b(np.packbits(brighter).tobytes() + chroma.tobytes(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def trained_on(
    training: Sequence[TrainingSet], fingerprints: Iterable[int], dataset: Dataset | None = None
) -> list[str]:
    """The names of the training sets that hold any of these images, which are of this data set."""
    seen, published = np.fromiter(fingerprints, dtype=np.int64), _published_as(dataset)
    return [
        each.name
        for each in training
        if np.isin(each.fingerprints, seen).any()
        or published in _PUBLISHED.get((each.name, each.images), ())
    ]


def _published_as(dataset: Dataset | None) -> str | None:
    if dataset is None or dataset.truth is None:
        return None
    publication = dataset.publication or publication_with(dataset.truth.lights)
    return publication.name if publication else None
