"""The Large Scale Multi-Illuminant data set, as published and as prepared.

Published: <camera>/Place<N>/Place<N>_<lights>.tiff, with the black level and the charts in it.
Prepared by its authors' script: <camera>_512/{train,val,test}/, with the black level removed.
Either has meta.json, and beside each image of several lights a .npy of their weights.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.catalogue import Publication
from ccbench.data.dataset import Dataset
from ccbench.data.files import by_id, child, children, descendants
from ccbench.data.labels import as_rows, truth_of
from ccbench.data.mixed.arrays import read_array, read_mask
from ccbench.data.sensor import Levels, mask_polygon, read_counts
from ccbench.errors import UserError
from ccbench.tables.lights import true_map
from ccbench.tables.truth import Truth

LSMI = Publication(
    name="lsmi",
    title="LSMI",
    credit="Kim et al.",
    terms="CC BY-NC 4.0",
    page="https://github.com/DY112/LSMI-dataset",
    note="Colour charts, where their place is known, and pixels without signal are not scored.",
)
_NAME = re.compile(r"(?P<place>Place\d+)_(?P<lights>1?2?3?)(?<=\d)\.tiff?")
_PARTS = ("train", "val", "test")
_LEVELS = {"galaxy": Levels(0, 1023), "nikon": Levels(0, 16383), "sony": Levels(128, 4095)}
_RAW_SUFFIXES = {"galaxy": ".dng", "nikon": ".nef", "sony": ".arw"}
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Mixture:
    """H x W x k weights, which sum to 1 or else are all 0 (unknown), of k x 3 lights."""

    weights: Array
    lights: Array


@dataclass(frozen=True, eq=False)
class _Shot:
    path: Path
    place: str
    camera: str
    part: str
    lights: Array
    charts: list[Array]

    @property
    def published(self) -> bool:
        return self.path.parent.name == self.place

    def pixels(self) -> Array:
        counts = read_counts(self.path)
        # Where the camera is not known, white is the depth that the counts need, never the dtype's.
        depth = next(top for top in (1023, 4095, 16383, 65535) if counts.max() <= top)
        levels = _LEVELS.get(self.camera, Levels(0, depth))
        if not self.published:
            levels = Levels(0, levels.white - levels.black)
        return self._masked(levels.linear(counts))

    def mixture(self) -> Mixture:
        file = self.path.with_suffix(".npy")
        if len(self.lights) == 1:
            stored = np.ones((*read_counts(self.path).shape[:2], 1))
        elif file.is_file():
            stored = read_array(file)
        else:
            raise UserError(
                f"{file}: this mixture map is missing. Make the maps with the data set's own "
                "script, 1_make_mixture_map.py."
            )
        if stored.ndim != 3 or stored.shape[2] != len(self.lights) or not stored.size:
            raise UserError(
                f"{file}: the shape is {stored.shape}, not height x width x {len(self.lights)}. "
                "Make the map again."
            )
        # -1 marks a pixel without signal. It is masked here, before anything can interpolate it.
        known = ((stored >= -_ROUNDING) & (stored <= len(self.lights))).all(axis=-1, keepdims=True)
        weights = np.where(known, np.maximum(stored, 0), 0).astype(np.float32, order="C")
        weights[weights.sum(axis=-1) < _ROUNDING] = 0
        weights /= np.maximum(weights.sum(axis=-1, keepdims=True), _ROUNDING)
        return Mixture(self._masked(weights), self.lights)

    def _masked(self, values: Array) -> Array:
        """Without the colour charts, which would give the light away."""
        for corners in self.charts if self.published else ():
            mask_polygon(values, corners)
        mask = self.path.with_name(f"{self.place}_mask.png")
        if mask.is_file():
            values[~read_mask(mask, values.shape[:2])] = 0
        return values


@dataclass(frozen=True)
class Mixtures:
    """The `maps` of LSMI's truth. Training can also ask it for the weights behind a map."""

    shots: Mapping[str, _Shot]

    def mixture(self, image: str) -> Mixture:
        return self.shots[image].mixture()

    def __call__(self, image: str) -> Array:
        mixture = self.mixture(image)
        lights = mixture.weights @ mixture.lights.astype(np.float32)
        return true_map(str(self.shots[image].path), lights)


def open_layout(path: Path) -> Dataset | None:
    """One camera's folder, one of its places or parts, or a folder of several cameras."""
    inside = path.name in _PARTS or re.fullmatch(r"Place\d+", path.name)
    homes = [path, path.parent] if inside else [path]
    if home := next((home for home in homes if (home / "meta.json").is_file()), None):
        sets = {"": _shots(path, home)}
    else:
        folders = [folder for folder in children(path) if (folder / "meta.json").is_file()]
        sets = {f"{f.name}_" if len(folders) > 1 else "": _shots(f, f) for f in folders}
    named = [(prefix + shot.path.stem, shot) for prefix, shots in sets.items() for shot in shots]
    if not named:
        return None
    files = by_id((image, shot.path) for image, shot in named)
    by_path = {shot.path: shot for _, shot in named}
    name = path.resolve().name
    return Dataset(
        name=name if "lsmi" in name.lower() else f"lsmi-{name}",
        folder=path,
        truth=_truth(path, dict(named)),
        find=lambda: files,
        read=lambda file: by_path[file].pixels(),
        publication=LSMI,
    )


def _truth(folder: Path, shots: dict[str, _Shot]) -> Truth:
    """An image's overall light is the plain mean of its lights, so opening reads no map."""
    columns = {
        "group": [f"{shot.camera} {shot.place}".strip() for shot in shots.values()],
        "lit_by": [("one", "two", "three")[len(shot.lights) - 1] for shot in shots.values()],
        "camera": [shot.camera for shot in shots.values()],
        "part": [shot.part for shot in shots.values()],
    }
    if len(set(columns["part"])) > 1 and "test" in columns["part"]:
        columns["split"] = ["test" if part == "test" else "train" for part in columns["part"]]
    lights = np.array([shot.lights.mean(axis=0) for shot in shots.values()])
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    return replace(truth_of(folder, list(shots), lights, **filled), maps=Mixtures(shots))


def _shots(folder: Path, home: Path) -> list[_Shot]:
    found = [
        (name, path) for path in descendants(folder, 1) if (name := _NAME.fullmatch(path.name))
    ]
    if not found:
        return []
    meta, parts, camera = home / "meta.json", _parts(home), _camera(home, found[0][1])
    places, shots = _json(meta), []
    for name, path in found:
        place = name["place"]
        try:
            lights = as_rows(meta, [places[place][f"Light{n}"] for n in name["lights"]], 3)
            # The corners are given in the raw file's pixels, and the TIFF is half that size.
            outlines = places[place].get("MCCCoord", {}).values()
            charts = [as_rows(meta, corners, 2).clip(-1e5, 1e5) / 2 for corners in outlines]
        except (KeyError, TypeError, AttributeError):
            raise UserError(
                f"{meta}: it has no lights for {path.name}. Use the meta.json of this camera, as "
                "the data set's own script 1_make_mixture_map.py leaves it."
            ) from None
        part = path.parent.name if path.parent.name in _PARTS else parts.get(place, "")
        shots.append(_Shot(path, place, camera, part, lights, charts))
    return shots


def _camera(home: Path, image: Path) -> str:
    """By the folder's name, else by the kind of raw file beside an image."""
    named = (name for name in _LEVELS if name in home.resolve().name.lower())
    raw = (name for name, end in _RAW_SUFFIXES.items() if image.with_suffix(end).exists())
    return next(named, None) or next(raw, "")


def _parts(home: Path) -> dict[str, str]:
    """Each place's part, from keys such as "two_illum_train"."""
    file = child(home, "split.json")
    lists = _json(file).items() if file else ()
    if not all(isinstance(places, list) for _, places in lists):
        raise UserError(f"{file}: each key must hold a list of places. Download it again.")
    return {str(place): key.rpartition("_")[2] for key, places in lists for place in places}


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError):
        raise UserError(f"{path}: this is not a JSON object. Download it again.") from None
