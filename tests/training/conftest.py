import cv2
import numpy as np
import pytest

CAMERAS = {
    "A": "0.68,-0.02,-0.1,-0.81,1.64,0.17,-0.33,0.42,0.77",
    "B": "0.8,-0.3,-0.1,-0.6,1.4,0.2,-0.1,0.2,0.6",
}


def write_dataset(folder, count=36, seed=0, matrices=False, **columns):
    """Grids of dull colours under warm to cool lights. A column is a function of the row."""
    rng = np.random.default_rng(seed)
    (folder / "images").mkdir(parents=True)
    lines = [",".join(["image", "r", "g", "b", *columns])]
    for row in range(count):
        warmth, tint = rng.uniform(-0.5, 0.5), rng.uniform(-0.05, 0.05)
        light = np.exp([warmth - 0.5, tint, -warmth - 0.4])
        patches = rng.uniform(0.1, 1, (8, 9, 1)) * rng.uniform(0.5, 1, (8, 9, 3))
        pixels = np.kron(patches, np.ones((4, 4, 1))) * light
        counts = (pixels / pixels.max() * 60000).astype(np.uint16)
        cv2.imwrite(str(folder / "images" / f"{folder.name}{row}.png"), counts[..., ::-1])
        cells = [f"{folder.name}{row}", *light, *(column(row) for column in columns.values())]
        lines.append(",".join(map(str, cells)))
    (folder / "gt.csv").write_text("\n".join(lines) + "\n")
    if matrices:
        rows = [f"{name},{matrix}" for name, matrix in CAMERAS.items()]
        header = "camera,m11,m12,m13,m21,m22,m23,m31,m32,m33"
        (folder / "cameras.csv").write_text("\n".join([header, *rows]) + "\n")
    return folder


@pytest.fixture
def make_dataset(tmp_path):
    return lambda name, **settings: write_dataset(tmp_path / name, **settings)


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data") / "scenes", count=45)


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """Small networks gain nothing from threads, and other tests share the cores."""
    import torch

    torch.set_num_threads(1)
