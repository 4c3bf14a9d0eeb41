"""The largest image that is decoded. Every reader checks it on the header alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import PIL.Image

from ccbench.errors import UserError

MAX_MEGAPIXELS = 250
MAX_PIXELS = MAX_MEGAPIXELS * 1_000_000
TOO_LARGE = f"over the limit of {MAX_MEGAPIXELS} megapixels. Save a smaller copy, and use that."

_CHANGING_PILLOW = Lock()


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UserError(f"{width} x {height} pixels is {TOO_LARGE}")


@contextmanager
def pillow_limit(pixels: int | None) -> Iterator[None]:
    """For reading a header. Pillow's one limit, for the whole process, refuses a phone's 200 MP."""
    with _CHANGING_PILLOW:
        usual, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, pixels
        try:
            yield
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = usual
