"""The published data sets: who made each, on what terms, and where it is to be had."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.color.arrays import Array

_LARGEST_TRUTH_FILE = 4 << 20
_NOTE = "SOURCE.txt"
_SAME_MEAN = 1e-5


@dataclass(frozen=True)
class Download:
    """One address. `sha256` is None where the publisher's checksum is not known."""

    url: str
    sha256: str | None
    holds: str = "truth"


@dataclass(frozen=True)
class Publication:
    """A data set whose truth anyone can get, so that a benchmark on it is open.

    Attributes:
        measure: what its own publication ranks on, where that is not the track's default.
        note: what a reader of its ranking has to know.
        download: where ccbench fetches it; without one, the user gets it from `page`.
        mean_light: the mean of r and of b over its labels, each scaled to a sum of 1.
    """

    name: str
    title: str
    credit: str
    terms: str
    page: str
    measure: str | None = None
    note: str = ""
    download: Download | None = None
    mean_light: tuple[float, float] | None = None

    @property
    def description(self) -> str:
        """A few sentences for the head of a board."""
        return f"{self.title}, by {self.credit} (terms: {self.terms}). {self.note}".strip()


def _challenge(name: str, track: str, sha256: str, **more: Any) -> Publication:
    commit = "3c91c164c1bc4c8c502bba300f9a42b64e176702"
    folder = f"https://raw.githubusercontent.com/Visillect/CubePlusPlus/{commit}/challenge/train"
    return Publication(
        name=name,
        title=f"Cube++ challenge, {track.replace('_', '-')} track: the training set",
        credit="Ershov et al.",
        terms="CC BY 4.0",
        page="https://github.com/Visillect/CubePlusPlus",
        note="The challenge's test truth is not in its repository, so figures on this training "
        "set cannot be compared with the challenge's results.",
        download=Download(f"{folder}/{track}.csv", sha256),
        **more,
    )


_PUBLICATIONS = (
    Publication(
        name="gehler-shi",
        title="Gehler-Shi (ColorChecker)",
        credit="Gehler et al.; Shi and Funt; Hemrit et al.",
        terms="none found",
        page="https://www.cs.sfu.ca/~colour/data/shi_gehler/",
        download=Download(
            "https://raw.githubusercontent.com/MarcoBauzz/convolutional-color-constancy/"
            "021a92e914d704c6b4c2251f7000bee52b31ab04/Data/GT_HemritRec.txt",
            "92ffbab53a43caa14de701a2955aef76ef87d8e09020de91af8fe0ff6348678d",
        ),
        mean_light=(0.256706, 0.289559),
    ),
    Publication(
        name="simplecube",
        title="SimpleCube++",
        credit="Ershov et al.",
        terms="CC BY 4.0",
        page="https://github.com/Visillect/CubePlusPlus",
        download=Download(
            "https://zenodo.org/record/4153431/files/SimpleCube%2B%2B.zip",
            sha256=None,
            holds="truth and images, 2 GB",
        ),
        mean_light=(0.231216, 0.301590),
    ),
    _challenge(
        "cube-general",
        "general",
        "446b1d539bd24afc8da46c421f4a88e38705cb994a1f7827f335bf49d5a349dc",
        measure="reproduction.worst25",
        mean_light=(0.217431, 0.315156),
    ),
    _challenge(
        "cube-indoor",
        "indoor",
        "db2144d9d7a664c9004f0cba0f957f51dfd9b4e357e60931a59a1efe7112e378",
        measure="reproduction.mean",
        mean_light=(0.287756, 0.230262),
    ),
    _challenge(
        "cube-two-lights",
        "two_illuminant",
        "c255847c58ce3b08320084ee54a4d28ed568656d903be88deb0740939e681ad2",
        mean_light=(0.207276, 0.328430),
    ),
    Publication(
        name="cube-plus",
        title="Cube+",
        credit="Banic, Koscevic and Loncaric",
        terms="none found",
        page="https://ipg.fer.hr/ipg/resources/color_constancy",
        mean_light=(0.229257, 0.301738),
    ),
    Publication(
        name="nus-8",
        title="NUS-8",
        credit="Cheng, Prasad and Brown",
        terms="none found",
        page="https://cvil.eecs.yorku.ca/projects/public_html/illuminant/illuminant.html",
        note="Its cameras share scenes.",
        mean_light=(0.241267, 0.276777),
    ),
    Publication(
        name="intel-tau",
        title="INTEL-TAU",
        credit="Laakom et al.",
        terms="reported as CC BY-SA 4.0",
        page="https://etsin.fairdata.fi/dataset/f0570a3f-3d77-4f44-9ef1-99ab4878f17c",
    ),
)
CATALOGUE = {publication.name: publication for publication in _PUBLICATIONS}


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def publication_of(truth_file: Path) -> Publication | None:
    """The entry of which this file is the very download, or the unchanged prepared form."""
    if truth_file.stat().st_size > _LARGEST_TRUTH_FILE:
        return None
    digest, note = sha256_of(truth_file), truth_file.with_name(_NOTE)
    noted = note.read_text("utf-8", "replace").splitlines() if note.is_file() else []
    for entry in CATALOGUE.values():
        downloaded = entry.download and entry.download.sha256 == digest
        if downloaded or _note_line(entry, digest) in noted:
            return entry
    return None


def publication_with(lights: Array) -> Publication | None:
    """The entry whose labels these are, in any order and at any scale."""
    with np.errstate(all="ignore"):
        mean = (lights / lights.sum(axis=-1, keepdims=True)).reshape(-1, 3).mean(axis=0)[::2]
    for entry in CATALOGUE.values():
        if entry.mean_light and np.abs(mean - entry.mean_light).max() < _SAME_MEAN:
            return entry
    return None


def note_source(truth_file: Path, publication: Publication) -> None:
    """Let the credit, and the fact that the truth is public, travel with a prepared folder."""
    lines = (
        publication.description,
        publication.page,
        _note_line(publication, sha256_of(truth_file)),
    )
    truth_file.with_name(_NOTE).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _note_line(publication: Publication, digest: str) -> str:
    return f"The truth with SHA-256 {digest} is that of {publication.name}."
