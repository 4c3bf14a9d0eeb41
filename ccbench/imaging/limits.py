"""The largest image that is decoded. Every reader checks it on the header alone."""

from pathlib import Path

from ccbench.errors import UserError

MAX_MEGAPIXELS = 250


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise UserError(
            f"{path.name}: {width} x {height} pixels is over the limit of {MAX_MEGAPIXELS} "
            "megapixels. Save a smaller copy, and use that."
        )
