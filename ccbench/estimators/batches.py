"""Grouping a stream of images into batches that fit in memory."""

from collections.abc import Iterable, Iterator

from ccbench.imaging.image import Image

MOST_IMAGES = 32
_MOST_PIXELS = 2_000_000


def batches(images: Iterable[Image]) -> Iterator[list[Image]]:
    """Many small images at a time, or a few large ones."""
    batch: list[Image] = []
    pixels = 0
    for image in images:
        batch.append(image)
        pixels += image.mask.size
        if len(batch) == MOST_IMAGES or pixels >= _MOST_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch
