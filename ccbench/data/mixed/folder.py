"""images/ and maps/, with optional masks/ and gt.csv. MIMO is the same under other names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.data.catalogue import Publication
from ccbench.data.dataset import Dataset
from ccbench.data.files import by_id, child, children, images_in
from ccbench.data.layouts.folder import matrices_in
from ccbench.data.mixed.arrays import read_array, read_mask
from ccbench.data.sensor import read_linear
from ccbench.errors import UserError
from ccbench.tables.arrays import ARRAY_SUFFIXES
from ccbench.tables.lights import LAYOUT, ONE_LIGHT, read_lights, true_map
from ccbench.tables.reader import read_table
from ccbench.tables.truth import Truth, read_columns, read_ids
from ccbench.tables.wording import counted, examples

MIMO = Publication(
    name="mimo",
    title="MIMO",
    credit="Beigpour, Riess, van de Weijer and Angelopoulou",
    terms="none found",
    page="https://github.com/donikv/MultiIlluminant-Utils",
    note="The lab scenes share objects and lights.",
)
_IMAGES, _MAPS, _MASKS = ("images", "img"), ("maps", "groundtruth"), ("masks",)
_MIMO_PARTS = ("lab", "realworld")


@dataclass(frozen=True)
class _Maps:
    maps: Mapping[str, Path]
    masks: Mapping[str, Path]

    def __call__(self, image: str) -> Array:
        path = self.maps[image]
        lights = true_map(str(path), read_array(path))
        if image not in self.masks:
            return lights
        inside = read_mask(self.masks[image], lights.shape[:2])
        return true_map(str(self.masks[image]), lights * inside[..., None])


def open_layout(path: Path) -> Dataset | None:
    if path.is_file():
        folders = [path.parent] if path.stem.lower() == "gt" else []
    else:
        folders = [path, *(part for part in children(path) if part.name.lower() in _MIMO_PARTS)]
    folders = [folder for folder in folders if child(folder, *_MAPS)]
    maps = _files(folders, _MAPS)
    if not maps:
        return None
    masks = _files(folders, _MASKS)
    top = path.parent if path.is_file() else path
    table = child(top, "gt.csv", "gt.tsv")
    truth = _listed(table, _Maps(maps, masks)) if table else _unlisted(top, _Maps(maps, masks))
    if masks:
        _require(top, truth.ids, masks, "mask")
    name, mimo = top.resolve().name, _is_mimo(maps)
    return Dataset(
        name=f"mimo-{name}" if mimo and name.lower() in _MIMO_PARTS else name,
        folder=top,
        truth=truth,
        find=partial(_find_images, folders, set(truth.ids)),
        read=read_linear,
        matrices=matrices_in(top, truth),
        publication=MIMO if mimo and not table else None,
    )


def _files(folders: Sequence[Path], names: Sequence[str]) -> dict[str, Path]:
    inner = filter(None, (child(folder, *names) for folder in folders))
    found = (images_in(folder, (), suffixes=ARRAY_SUFFIXES) for folder in inner)
    return by_id(pair for files in found for pair in files.items())


def _find_images(folders: Sequence[Path], labelled: set[str]) -> dict[str, Path]:
    inner = filter(None, (child(folder, *_IMAGES) for folder in folders))
    return by_id(pair for folder in inner for pair in images_in(folder, labelled).items())


def _listed(file: Path, maps: _Maps) -> Truth:
    """gt.csv chooses the images and gives their columns. Its r,g,b spares reading each map now."""
    table = read_table(file, LAYOUT)
    ids = read_ids(table)
    _require(file.parent, ids, maps.maps, "light map")
    lights = read_lights(table, ONE_LIGHT) if "r" in table.columns else _mean_lights(ids, maps)
    return Truth(table.name, ids, lights, read_columns(table), maps)


def _unlisted(folder: Path, maps: _Maps) -> Truth:
    ids = np.array(list(maps.maps), dtype=object)
    truth = Truth(str(folder), ids, _mean_lights(ids, maps), {}, maps)
    if not _is_mimo(maps.maps):
        return truth
    parts = [_part(path.parent) for path in maps.maps.values()]
    # A lab scene is shot under several pairs of lights, named after its first underscore.
    scenes = [i.partition("_")[0] if p == "lab" else i for i, p in zip(ids, parts, strict=True)]
    columns = {"group": np.array(scenes, dtype=object), "set": np.array(parts, dtype=object)}
    return replace(truth, columns=columns)


def _is_mimo(maps: Mapping[str, Path]) -> bool:
    """Anyone may call a folder "lab". Only MIMO's own names make a truth public."""
    folders = {path.parent for path in maps.values()}
    return all(f.name.lower() == "groundtruth" and _part(f) in _MIMO_PARTS for f in folders)


def _part(maps: Path) -> str:
    return maps.parent.resolve().name.lower()


def _mean_lights(ids: Array, read: Callable[[str], Array]) -> Array:
    return unit([unit(_sample(read(image))).sum(axis=0) for image in ids])


def _sample(lights: Array) -> Array:
    """A few thousand valid pixels: the overall light only places an image in plots and groups."""
    pixels = lights.reshape(-1, 3)
    valid = np.flatnonzero(np.maximum(np.maximum(pixels[:, 0], pixels[:, 1]), pixels[:, 2]))
    return pixels[valid[:: max(1, len(valid) // 4096)]]


def _require(folder: Path, ids: Array, files: Mapping[str, Path], what: str) -> None:
    if missing := [image for image in ids if image not in files]:
        raise UserError(
            f"{folder}: there is no {what} for {counted(len(missing), 'image')} "
            f"({examples(missing)}). Add one for each, named after its image."
        )
