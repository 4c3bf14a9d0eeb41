"""Small made-up scenes with known lights, as images and as data set folders."""

import cv2
import numpy as np

from ccbench.color.angles import angle, unit
from ccbench.imaging.image import Image
from ccbench.methods.registry import ESTIMATORS

CLASSICAL = [name for name, entry in ESTIMATORS.items() if "gray_edge" in entry.target]
CAMERA = np.array([[0.65, -0.05, -0.09], [-0.8, 1.55, 0.28], [-0.14, 0.19, 0.63]])


def scenes(count, seed=0, size=(24, 32)):
    """Patches that are yellowish on average, and more so in some scenes than in others."""
    rng = np.random.default_rng(seed)
    warmth = rng.uniform(-0.5, 0.5, count)
    lights = unit(np.exp(np.outer(warmth, [1, 0, -1])) * [0.6, 1, 0.7])
    images = []
    for light in lights:
        tint = np.exp(rng.normal(0, rng.uniform(0.01, 0.2), 3)) * [1.2, 1, 0.7]
        patches = rng.uniform(0.1, 1, (6, 8, 1)) * np.exp(rng.normal(0, 0.2, (6, 8, 3))) * tint
        pixels = cv2.resize(patches * light, size[::-1], interpolation=cv2.INTER_NEAREST)
        images.append(Image.of(0.9 * pixels / pixels.max()))
    return images, lights


def fitted(kind, images, lights):
    """An estimator on features."""
    return kind.fit_features(kind.features(images), lights)


def errors(estimator, images, lights):
    return angle([estimate.light for estimate in estimator.estimate(images)], lights)


def write_folder(folder, images, lights=None, **columns):
    """A data set folder. Ids are 000, 001... and `lights` may cover only the first images."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for row, image in enumerate(images):
        counts = np.round(image.pixels[..., ::-1] * 65535).astype(np.uint16)
        cv2.imwrite(str(folder / "images" / f"{row:03}.png"), counts)
    if lights is not None:
        rows = [["image", "r", "g", "b", *columns]] + [
            [f"{row:03}", *light, *(cells[row] for cells in columns.values())]
            for row, light in enumerate(lights)
        ]
        (folder / "gt.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return folder
