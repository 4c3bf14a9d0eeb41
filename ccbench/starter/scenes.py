"""A data set of rendered scenes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.dataset import Dataset
from ccbench.data.labels import truth_of
from ccbench.data.rendering.shots import Shot, shoot, shoot_mixed, stream
from ccbench.data.rendering.spectra import camera_matrix
from ccbench.tables.truth import Truth

HEIGHT = 64
_UNCOMPRESSED = (cv2.IMWRITE_PNG_COMPRESSION, 0)


def rendered_dataset(
    name: str, seed: str, splits: Mapping[str, int], mixed: bool, folder: Path
) -> Dataset:
    """Its labels never reach the folder, and an id tells nothing of its split.

    The pixels stay in memory too, since every baseline reads them all.
    """
    cells = [split for split, count in splits.items() for _ in range(count)]
    ids = [f"scene-{number:03}" for number in range(1, len(cells) + 1)]
    shots = [(shoot_mixed if mixed else shoot)(seed, id_, HEIGHT) for id_ in ids]
    truth = _truth(name, ids, shots).with_column("split", stream(seed, "splits").permutation(cells))
    files = {id_: folder / f"{id_}.png" for id_ in ids}
    counts = {files[id_]: shot.counts for id_, shot in zip(ids, shots, strict=True)}
    folder.mkdir(parents=True, exist_ok=True)
    for file, stored in counts.items():
        file.write_bytes(cv2.imencode(".png", stored[..., ::-1], _UNCOMPRESSED)[1].tobytes())
    return Dataset(name, folder, truth, files.copy, partial(_read, counts), {"": camera_matrix()})


def _truth(name: str, ids: Sequence[str], shots: Sequence[Shot]) -> Truth:
    kinds = ["ambiguous" if shot.ambiguous else "easy" for shot in shots]
    lights = np.array([shot.light.reshape(-1, 3).mean(axis=0, dtype=float) for shot in shots])
    truth = truth_of(Path(name), ids, lights, scene=kinds)
    if shots[0].light.ndim == 1:
        return truth
    maps = {id_: shot.light for id_, shot in zip(ids, shots, strict=True)}
    return replace(truth, maps=maps.__getitem__)


def _read(counts: Mapping[Path, Array], path: Path) -> Array:
    return counts[path] * np.float32(1 / 65535)
