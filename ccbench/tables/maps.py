"""Pixel-wise predictions: a .npz, or a zip of .npy files or images, read one map at a time."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables import limits
from ccbench.tables.archive import Archive, write_archive
from ccbench.tables.arrays import ARRAY_SUFFIXES, decode_array, encode_array
from ccbench.tables.ids import image_id, image_path, known_id, refuse_repeats
from ccbench.tables.lights import has_positive_sum
from ccbench.tables.matching import match
from ccbench.tables.reader import TABLE_SUFFIXES
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted, examples, quoted

_UNCERTAINTY = ".uncertainty"
# A map somewhat too large is still opened, so that the refusal can name its shape.
_SLACK_PIXELS = 1_000_000
_BYTES_A_PIXEL = 3 * 8


@dataclass(frozen=True, eq=False)
class MapPrediction:
    """An h x w x 3 light map, and an optional h x w uncertainty map. 1 x 1 serves every pixel."""

    light: Array
    uncertainty: Array | None = None


@dataclass(frozen=True)
class MapArchive:
    """The member that holds each scored image's light, and its uncertainty if any has one."""

    archive: Archive
    lights: dict[str, str]
    uncertainties: dict[str, str]
    notices: tuple[str, ...]

    def read(self, image: str, size: tuple[int, int]) -> MapPrediction:
        """The prediction for an image of this height and width."""
        light = self._map(self.lights[image], size, channels=3)
        if not has_positive_sum(light).any():
            raise UserError(
                f"{self.archive.place(self.lights[image])}: every pixel is black. Give the colour "
                "of the light at each pixel."
            )
        if not self.uncertainties:
            return MapPrediction(light)
        return MapPrediction(light, self._map(self.uncertainties[image], size, channels=1)[..., 0])

    def _map(self, member: str, size: tuple[int, int], channels: int) -> Array:
        place = self.archive.place(member)
        most = min(size[0] * size[1] + _SLACK_PIXELS, limits.MAX_MAP_PIXELS)
        stored = decode_array(place, self.archive.read(member, most * _BYTES_A_PIXEL), most)
        values = _shaped(place, stored, size, channels)
        if not (finite := np.isfinite(values)).all():
            row, column, _ = np.unravel_index(finite.argmin(), finite.shape)
            raise UserError(
                f"{place}: the value at row {row}, column {column} is not finite. Replace NaN and "
                "infinity with a number, in pixels that are masked too."
            )
        return values if values.dtype.kind == "f" else values.astype(np.float64)


def holds_maps(archive: Archive, truth: Truth) -> bool:
    """A table may be zipped with a few figures; maps are named after the images."""
    named = {image_id(path) for path in archive.ending_in(*ARRAY_SUFFIXES)}
    return not archive.ending_in(*TABLE_SUFFIXES) or not named.isdisjoint(map(image_id, truth.ids))


def index_maps(archive: Archive, truth: Truth) -> MapArchive:
    """Check the ids of an archive, before any map is read."""
    members = archive.ending_in(*ARRAY_SUFFIXES)
    if not members:
        raise UserError(
            f"{archive.name}: the archive holds no light map and no table. Zip one .npy file or "
            "16-bit image for each id, or save them with numpy.savez."
        )
    spreads = [path for path in members if image_path(path).lower().endswith(_UNCERTAINTY)]
    lights = sorted(set(members) - set(spreads))
    rows, notices = match(archive.name, lights, truth, lambda row: archive.place(lights[row]))
    scored = dict(zip(truth.scored().ids, (lights[row] for row in rows), strict=True))
    return MapArchive(archive, scored, _uncertainties(archive, spreads, truth), tuple(notices))


def _uncertainties(archive: Archive, members: list[str], truth: Truth) -> dict[str, str]:
    known = set(truth.ids)
    ids = [known_id(image_path(image_path(m)[: -len(_UNCERTAINTY)]), known) for m in members]
    refuse_repeats(ids, lambda row: archive.place(members[row]))
    found = dict(zip(ids, members, strict=True))
    if surplus := [member for image, member in found.items() if image not in known]:
        raise UserError(f"{archive.place(surplus[0])}: no image has this id. Rename or remove it.")
    if found and (missing := sorted(set(truth.scored().ids) - found.keys())):
        raise UserError(
            f"{archive.name}: there is no uncertainty for {counted(len(missing), 'image')} "
            f"({examples(missing)}). Give <id>{_UNCERTAINTY} for every image, or for none."
        )
    return found


def _shaped(place: str, values: Array, size: tuple[int, int], channels: int) -> Array:
    """As h x w x channels: of this size, smaller in the same proportions, or 1 x 1."""
    if values.size == channels:
        return values.reshape(1, 1, channels)
    shaped = values[..., None] if values.ndim == 2 else values
    if shaped.ndim == 3 and shaped.shape[2] == channels and _fits(shaped.shape[:2], size):
        return shaped
    wanted = " x ".join(map(str, size if channels == 1 else (*size, channels)))
    raise UserError(
        f"{place}: its shape is {quoted(' x '.join(map(str, values.shape)) or 'one number')}. Give "
        f"{wanted}, height first, or a smaller map of the same aspect ratio."
    )


def _fits(shape: tuple[int, ...], size: tuple[int, int]) -> bool:
    """Each side may have been rounded to a whole pixel, if that bends the ratio by under 10%."""
    (height, width), (full_height, full_width) = shape, size
    gap = abs(height * full_width - width * full_height)
    smaller = 0 < height <= full_height and 0 < width <= full_width
    return smaller and gap < max(size) and gap < 0.1 * height * full_width


def pack_map(lights: Array) -> bytes:
    """One map without loss, to be stored."""
    return zlib.compress(encode_array(lights), 1)


def unpack_map(packed: bytes) -> Array:
    return decode_array("A stored map", zlib.decompress(packed))


def write_maps(out: IO[bytes], maps: Iterable[tuple[str, ArrayLike, ArrayLike | None]]) -> None:
    """Write (id, light or light map, uncertainty or None) as a .npz, holding one at a time."""

    def members() -> Iterator[tuple[str, bytes]]:
        for image, light, uncertainty in maps:
            light = np.asarray(light, dtype=np.float32)
            yield f"{image}.npy", encode_array(light if light.ndim == 3 else light[None, None])
            if uncertainty is not None:
                yield (
                    f"{image}{_UNCERTAINTY}.npy",
                    encode_array(np.asarray(uncertainty, np.float32)),
                )

    write_archive(out, members())
