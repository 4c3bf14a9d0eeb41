"""The largest image that is decoded. Every reader checks it on the header alone."""

import warnings

import PIL.Image

from ccbench.errors import UserError

MAX_MEGAPIXELS = 250
TOO_LARGE = f"over the limit of {MAX_MEGAPIXELS} megapixels. Save a smaller copy, and use that."

# Pillow checks some headers itself, by default against less than a phone's 200 megapixels.
PILLOW_REFUSALS = (PIL.Image.DecompressionBombWarning, PIL.Image.DecompressionBombError)
if PIL.Image.MAX_IMAGE_PIXELS is not None:
    PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, MAX_MEGAPIXELS * 1_000_000)
warnings.filterwarnings("error", category=PIL.Image.DecompressionBombWarning)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise UserError(f"{width} x {height} pixels is {TOO_LARGE}")
