"""A data set of rendered scenes."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.dataset import Dataset
from ccbench.data.labels import truth_of
from ccbench.data.rendering.shots import shoot, stream
from ccbench.data.rendering.spectra import camera_matrix

HEIGHT = 64
_UNCOMPRESSED = (cv2.IMWRITE_PNG_COMPRESSION, 0)


def rendered_dataset(name: str, seed: str, splits: Mapping[str, int], folder: Path) -> Dataset:
    """Its labels stay in memory, and so do its pixels. An id tells nothing of its split."""
    cells = [split for split, count in splits.items() for _ in range(count)]
    split = stream(seed, "splits").permutation(cells).tolist()
    ids = [f"scene-{number:03}" for number in range(1, len(cells) + 1)]
    shots = [shoot(seed, id_, HEIGHT) for id_ in ids]
    kinds = ["ambiguous" if shot.ambiguous else "easy" for shot in shots]
    lights = np.array([shot.light for shot in shots])
    files = {id_: folder / f"{id_}.png" for id_ in ids}
    counts = {files[id_]: shot.counts for id_, shot in zip(ids, shots, strict=True)}
    folder.mkdir(parents=True, exist_ok=True)
    for file, stored in counts.items():
        file.write_bytes(cv2.imencode(".png", stored[..., ::-1], _UNCOMPRESSED)[1])
    truth = truth_of(Path(name), ids, lights, split=split, scene=kinds)
    return Dataset(name, folder, truth, files.copy, partial(_read, counts), {"": camera_matrix()})


def _read(counts: Mapping[Path, Array], path: Path) -> Array:
    return counts[path] * np.float32(1 / 65535)
