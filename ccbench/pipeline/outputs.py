"""Where and how corrected photos are written, so that no input and no other output is lost."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from ccbench.errors import UserError
from ccbench.imaging.encode import (
    FORMATS,
    default_format,
    default_formats,
    format_named,
    write_photo,
)
from ccbench.imaging.formats.detect import format_of
from ccbench.imaging.photo import Photo

logger = logging.getLogger(__name__)

_CHOICES = ", ".join(FORMATS)


@dataclass(frozen=True)
class Saving:
    """How a photo is written.

    Attributes:
        format: a name such as "jpeg" or "tif". By default, the output's suffix or the photo says.
        quality: from 1 to 100, for the formats that lose detail.
        location: whether to keep the GPS position.
    """

    format: str | None = None
    quality: int | None = None
    location: bool = True

    def __post_init__(self) -> None:
        if self.format is not None and format_named(self.format) is None:
            raise UserError(f"There is no format {self.format!r}. Choose one of {_CHOICES}.")
        if self.quality is not None and not 1 <= self.quality <= 100:
            raise UserError(f"The quality is {self.quality}. Give one from 1 to 100.")

    def suffix(self, photo: Photo, source: Path) -> str:
        """For an output that is named after its source, whose spelling is kept where it fits."""
        format = format_named(self.format or default_format(photo))
        keep = format_named(source.suffix) == format
        return source.suffix if keep else FORMATS[str(format)].suffixes[0]

    def possible_formats(self, source: Path) -> tuple[str | None, ...]:
        """What a source may become, without decoding it. Of one that is unreadable, anything."""
        if self.format is not None:
            return (format_named(self.format),)
        try:
            return default_formats(format_of(source))
        except (OSError, ValueError):
            return tuple(FORMATS)

    def named_format(self, output: Path) -> str:
        format = format_named(output.suffix)
        if format is None:
            raise UserError(f"{output}: its suffix names no format. Choose one of {_CHOICES}.")
        if self.format is not None and format_named(self.format) != format:
            raise UserError(
                f"{output} is named as {format}, but the format is {self.format}. Change one."
            )
        return format

    def write(self, photo: Photo, output: Path) -> tuple[str, ...]:
        """Returns the names of what the file does not keep."""
        return write_photo(photo, output, self.named_format(output), self.quality, self.location)


def names_a_file(output: str, inputs: Sequence[Path]) -> bool:
    """Whether an output, as it was typed, is the file for one photo rather than a folder."""
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)) or not path.suffix[1:].isalpha():
        return False
    if len(inputs) == 1 and not inputs[0].is_dir():
        return True
    if format_named(path.suffix):
        raise UserError(f"{output} names one photo. For several, name a folder as the output.")
    return False


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Links, and other spellings of a path, count as the file itself."""
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise UserError(f"{output} is an input, which is never overwritten. Name another output.")


@dataclass(frozen=True)
class Place:
    """Where a photo is to go, less its suffix, and the file that lies there from an earlier run."""

    stem: Path
    earlier: Path | None = None


def places(
    sources: Sequence[Path], folder: Path, saving: Saving, roots: Sequence[Path], resuming: bool
) -> list[Place]:
    """A place for each source. One that lies below one of the `roots` keeps its folders.

    When `resuming`, names are given as they were when the folder was empty.
    """
    groups: dict[Path, list[Path]] = {}
    for source in sources:
        root = next((root for root in roots if root in source.parents), source.parent)
        groups.setdefault(folder / source.parent.relative_to(root), []).append(source)
    found: dict[Path, Place] = {}
    for inner, group in groups.items():
        if resuming and inner.resolve() in {source.parent.resolve() for source in group}:
            raise UserError(
                f"{inner} holds the inputs, which --skip-existing would take for their own "
                "results. Name another output folder."
            )
        found.update(zip(group, _places_in(inner, group, saving, resuming), strict=True))
    return [found[source] for source in sources]


def _places_in(folder: Path, sources: list[Path], saving: Saving, resuming: bool) -> list[Place]:
    """Each source's stem, with -2, -3 ... where another output or a file in the folder has it.

    Names that differ only in case collide, as they do on most people's disks.
    """
    files = folder.iterdir() if folder.is_dir() else ()
    present = {(path.stem.casefold(), format_named(path.suffix)): path for path in files}
    taken = set() if resuming else set(present)
    own = {source.stem.casefold() for source in sources}
    if any(stem in own and format for stem, format in taken):
        logger.info(
            "%s has photos of these names, which are kept. To go on with an earlier run, add "
            "--skip-existing.",
            folder,
        )
    found = []
    for source in sources:
        formats = saving.possible_formats(source)
        numbered = (f"{source.stem}-{number}" for number in count(2))
        for stem in chain([source.stem], (each for each in numbered if each.casefold() not in own)):
            names = {(stem.casefold(), format) for format in formats}
            if taken.isdisjoint(names):
                break
        taken |= names
        earlier = next((present[name] for name in names if name in present), None)
        found.append(Place(folder / stem, earlier))
    return found
