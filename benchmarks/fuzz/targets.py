"""Each reader, with sound inputs to start from. A reader asserts that its result is usable."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.io import savemat

import ccbench
from benchmarks.fuzz.mutations import Files, npy, zipped
from ccbench.data.dataset import open_dataset
from ccbench.imaging.image import Image
from ccbench.methods.load import load_method
from ccbench.methods.registry import WEIGHTS
from ccbench.tables.truth import Truth

RANDOM = np.random.default_rng(0)
PIXELS = RANDOM.integers(300, 1000, (8, 12, 3), dtype=np.uint16)
PNG, TIFF = (cv2.imencode(suffix, PIXELS)[1].tobytes() for suffix in (".png", ".tif"))
MASK = cv2.imencode(".png", np.tri(8, 12, dtype=np.uint8))[1].tobytes()
MAP = npy(PIXELS / 1000)
IDS = np.array(["a", "b"], dtype=object)
TABLE = b"image,r,g,b\na,1,2,3\nb,3,2,1\n"


@dataclass(frozen=True)
class Target:
    """`read` is given a folder that holds one of `seeds`, damaged."""

    seeds: Callable[[], list[Files]]
    read: Callable[[Path], None]


def table(header: str, numbers: int, rest: str = "", rows: int = 24) -> bytes:
    values = RANDOM.uniform(0.1, 1, (rows, numbers)).round(4).tolist()
    lines = (f"{at:02}.png,{','.join(map(str, row))}{rest}" for at, row in enumerate(values))
    return "\n".join([header, *lines]).encode()


def prediction_seeds() -> list[Files]:
    truth = table("image,r,g,b,split,camera", 3, ",test,Canon")
    plain, two = table("image,r,g,b,uncertainty", 4), "image,r1,g1,b1,r2,g2,b2"
    european = b"\xef\xbb\xbfRun 3\r\n" + plain.replace(b",", b";").replace(b"0.", b"0,")
    return [
        {"gt.csv": truth, "p.csv": plain},
        {"gt.csv": truth, "p.csv": european.replace(b",png", b".png")},
        {"gt.csv": table(two, 6), "p.csv": table(two, 6).replace(b",", b"\t")},
    ]


def read_predictions(folder: Path) -> None:
    json.dumps(ccbench.score(folder / "gt.csv", folder / "p.csv"), allow_nan=False)


def archive_seeds() -> list[Files]:
    spreads = {"a.uncertainty.npy": npy(PIXELS[..., 0] / 9), "b.uncertainty.npy": npy(2.0)}
    return [
        {"p.zip": zipped(members)}
        for members in (
            {"run/p.csv": TABLE, "__MACOSX/run/._p.csv": b"\0"},
            {"a.npy": MAP, "b.npy": npy(PIXELS[::2, ::2] / 1), **spreads},
            {"maps/a.png": PNG, "maps/b.tif": TIFF},
        )
    ]


def read_archive(folder: Path) -> None:
    truth = Truth("truth", IDS, np.ones((2, 3)), {}, lambda image: PIXELS)
    json.dumps(ccbench.score(truth, folder / "p.zip"), allow_nan=False)


def matlab(**variables: object) -> bytes:
    stream = io.BytesIO()
    savemat(stream, variables)
    return b"MATLAB 5.0".ljust(116) + stream.getvalue()[116:]  # without the time of day


def dataset_seeds() -> list[Files]:
    images = {"images/a.png": PNG, "images/b.tif": TIFF}
    cameras = b"camera,m11,m12,m13,m21,m22,m23,m31,m32,m33\nX,1,0,0,0,1,0,0,0,1\n"
    chart = [[0, 0], [4, 0], [4, 4], [0, 4]]
    place = {"Light1": [0.5, 1, 0.6], "Light2": [0.8, 1, 0.3], "MCCCoord": {"mcc1": chart}}
    nus = matlab(
        all_image_names=np.array(["SonyA57_0001"], dtype=object),
        groundtruth_illuminants=[[1.0, 2, 1]],
        CC_coords=[[1, 3, 1, 3]],
        darkness_level=128,
        saturation_level=4093,
    )
    return [
        {**images, "gt.csv": TABLE, "cameras.csv": cameras},
        {**images, "maps/a.npy": MAP, "maps/b.png": PNG, "masks/a.png": MASK, "masks/b.png": MASK},
        {
            "meta.json": json.dumps({"Place0": place}).encode(),
            "split.json": b'{"two_illum_test": ["Place0"]}',
            "Place0/Place0_1.tiff": TIFF,
            "Place0/Place0_12.tiff": TIFF,
            "Place0/Place0_12.npy": npy(np.full((8, 12, 2), 0.5)),
        },
        {
            "GT_HemritRec.txt": b"File,R,G,B,Fold\nIMG_0281.tiff,1,2,1,1\n",
            "png/IMG_0281.png": PNG,
            "coordinates/IMG_0281_macbeth.txt": b"12 8\n1 1\n4 1\n1 4\n4 4\n",
        },
        {"test/gt.csv": b"image,r,g,b\n00_0001,1,2,1\n", "test/PNG/00_0001.png": PNG},
        {"cube+_gt.txt": b"0.3 0.4 0.3\n", "PNG/1.PNG": PNG},
        {"SonyA57/SonyA57_gt.mat": nus, "SonyA57/PNG/SonyA57_0001.PNG": PNG},
        {"Nikon_D810/lab_printouts/a.wp": b"1 2 1", "Nikon_D810/lab_printouts/a.tiff": TIFF},
    ]


def read_dataset(folder: Path) -> None:
    dataset = open_dataset(folder)
    truth = dataset.truth
    assert truth is None or np.isfinite(truth.lights).all()
    for image in dataset.ids:
        pixels = dataset.image(image, side=8).pixels
        assert np.isfinite(pixels).all() and pixels.min() >= 0
        assert truth is None or truth.maps is None or np.isfinite(truth.maps(image)).all()


def model_seeds() -> list[Files]:
    return [{"m.safetensors": path.read_bytes()} for path in sorted(WEIGHTS.glob("*.safetensors"))]


def read_model(folder: Path) -> None:
    method = load_method(folder / "m.safetensors", "cpu")
    (estimate,) = method.estimate([Image.of(PIXELS / 1000, next(iter(method.variants)))])
    assert np.isfinite(estimate.light).all()
    assert np.isfinite([estimate.uncertainty or 0, estimate.radius90 or 0]).all()


TARGETS = {
    "predictions": Target(prediction_seeds, read_predictions),
    "archives": Target(archive_seeds, read_archive),
    "datasets": Target(dataset_seeds, read_dataset),
    "models": Target(model_seeds, read_model),
}
