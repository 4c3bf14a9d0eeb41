"""The largest image that is decoded. Every reader checks it on the header alone."""

from ccbench.errors import UserError

MAX_MEGAPIXELS = 250


def check_size(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise UserError(
            f"{width} x {height} pixels is over the limit of {MAX_MEGAPIXELS} megapixels. "
            "Save a smaller copy, and use that."
        )
