"""What a model was trained on, kept so that its images can be recognised but not listed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from ccbench.color.arrays import Array
from ccbench.imaging.image import Image

_MOST_FINGERPRINTS = 512
_FEATURELESS = 0
_CHROMA_STEP = 0.02


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """One data set's name, how many of its images were used, and fingerprints of a sample."""

    name: str
    images: int
    fingerprints: Array

    @classmethod
    def of(cls, name: str, images: Sequence[Image]) -> "TrainingSet":
        """From the images in their own camera's RGB."""
        rows = np.linspace(0, len(images) - 1, min(len(images), _MOST_FINGERPRINTS)).astype(int)
        prints = {fingerprint(images[row]) for row in rows} - {_FEATURELESS}
        return cls(name, len(images), np.array(sorted(prints), dtype=np.int64))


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


def trained_on(training: Sequence[TrainingSet], fingerprints: Iterable[int]) -> list[str]:
    """The names of the training sets that hold any of these images."""
    seen = np.fromiter(fingerprints, dtype=np.int64)
    return [each.name for each in training if np.isin(each.fingerprints, seen).any()]
