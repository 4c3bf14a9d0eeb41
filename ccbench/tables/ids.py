"""Image ids: text, without an image's extension, and without folders that tell nothing apart."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Sequence

from ccbench.errors import UserError
from ccbench.tables.wording import counted, quoted

_EXTENSIONS = frozenset(
    "png jpg jpeg jpe jxl tif tiff bmp ppm pgm pfm exr hdr webp avif heic heif npy npz mat "  # noqa: SIM905
    "raw dng cr2 cr3 crw nef nrw arw sr2 raf orf rw2 pef srw x3f 3fr iiq".split()
)


def image_id(name: str) -> str:
    """The id of an image's file name or path."""
    return image_path(name).rpartition("/")[2]


def image_path(name: str) -> str:
    """With forward slashes, composed accents (macOS splits them) and no image extension."""
    path = unicodedata.normalize("NFC", name).replace("\\", "/")
    while True:
        stem, _, extension = path.rpartition(".")
        if not stem or stem[-1] == "/" or extension.lower() not in _EXTENSIONS:
            return path
        path = stem


def image_paths(names: Sequence[str]) -> list[str]:
    joined = "".join(names)
    plain = joined.isascii() and "." not in joined and "\\" not in joined
    return list(names if plain else map(image_path, names))


def own_ids(names: Sequence[str]) -> list[str]:
    """The ids of a list that stands alone. Folders stay if they tell two images apart."""
    paths = image_paths(names)
    if "/" not in "".join(paths):
        return paths
    stems = [path.rpartition("/")[2] or path for path in paths]
    in_folders = [stem for stem, path in zip(stems, paths, strict=True) if stem != path]
    return stems if len(set(in_folders)) == len(in_folders) else paths


def known_id(path: str, known: Container[str]) -> str:
    """The longest tail of a path that is a known id; failing that, its last part."""
    while path not in known and "/" in path:
        path = path.partition("/")[2]
    return path


def refuse_repeats(ids: Sequence[str], place: Callable[[int], str]) -> None:
    if len(set(ids)) == len(ids):
        return
    repeated = [name for name, count in Counter(ids).items() if count > 1]
    first = ids.index(repeated[0])
    second = ids.index(repeated[0], first + 1)
    raise UserError(
        f"{place(second)}: {quoted(repeated[0])} is repeated from {place(first)} "
        f"({counted(len(repeated), 'repeated id')} in all). Keep one of each."
    )
