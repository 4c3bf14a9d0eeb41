"""Made-up pictures and files."""

import cv2
import numpy as np
import tifffile

from ccbench.color.transfer import linear_to_srgb, srgb_to_linear

WARM = np.array([1.0, 0.7, 0.4])
CAMERA = np.array([[0.65, -0.05, -0.09], [-0.5, 1.25, 0.28], [-0.14, 0.19, 0.63]])


def reflectances(height=48, width=64):
    """Patches that are grey on average, with a grey one at the top left."""
    patches = np.random.default_rng(0).uniform(0.05, 0.45, (6, 8, 3))
    patches[0, 0] = 0.25
    patches[1:] += 0.25 - patches[1:].mean(axis=(0, 1))
    patches[0, 1:] += 0.25 - patches[0, 1:].mean(axis=0)
    return cv2.resize(patches, (width, height), interpolation=cv2.INTER_NEAREST)


def to_stored(linear, dtype=np.uint8):
    return np.rint(linear_to_srgb(np.clip(linear, 0, 1)) * np.iinfo(dtype).max).astype(dtype)


def to_linear(stored):
    return srgb_to_linear(stored / np.iinfo(stored.dtype).max)


def warm_photo(height=48, width=64, dtype=np.uint8):
    return to_stored(reflectances(height, width) * WARM, dtype)


def distance(first, second):
    return np.abs(first.astype(np.float64) - second).max()


def write_dng(path, linear, matrix=CAMERA, as_shot=None, orientation=1):
    """A Bayer DNG of 12 bits, from camera RGB that clips at 1."""
    mosaic = linear[..., 1].copy()
    mosaic[0::2, 0::2], mosaic[1::2, 1::2] = linear[0::2, 0::2, 0], linear[1::2, 1::2, 2]
    tags = [
        (271, "s", 0, "Maker"),
        (272, "s", 0, "Model One"),
        (274, "H", 1, orientation),
        (33421, "H", 2, (2, 2)),
        (33422, "B", 4, (0, 1, 1, 2)),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50707, "B", 4, (1, 1, 0, 0)),
        (50708, "s", 0, "Maker Model One"),
        (50714, "H", 1, 256),
        (50717, "H", 1, 4095),
        (50721, "2i", 9, _fractions(matrix)),
        (50778, "H", 1, 21),
    ]
    if as_shot is not None:
        tags.append((50728, "2I", 3, _fractions(as_shot)))
    counts = np.rint(256 + np.clip(mosaic, 0, 1) * (4095 - 256)).astype(np.uint16)
    tifffile.imwrite(
        path, counts, photometric="cfa", extratags=tags, metadata=None, software="Camera"
    )
    return path


def _fractions(values):
    return [part for value in np.ravel(values) for part in (round(value * 10000), 10000)]
