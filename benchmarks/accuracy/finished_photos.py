"""How far a method moves good photos, and how much of three kinds of cast it leaves.

    python -m benchmarks.accuracy.finished_photos split PHOTOS FOLDER
    python -m benchmarks.accuracy.finished_photos score FOLDER/test-photos [--method M] [--peer PY]

`split` keeps every third photo apart from training. `--peer` is a Python that has
opencv-contrib-python-headless. Figures are the mean angle per pixel between the 8-bit sRGB values
of the result and of the original.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import ccbench
from ccbench.color.angles import angle
from ccbench.color.transfer import linear_to_srgb, srgb_to_linear

# Tungsten, shade, a fluorescent green and a magenta, as gains in linear sRGB.
CASTS = np.array([[1, 0.62, 0.3], [0.5, 0.7, 1], [0.7, 1, 0.6], [1, 0.62, 0.9]])
MATRIX = np.array([[1.9, -0.8, -0.1], [-0.2, 1.6, -0.4], [0.05, -0.55, 1.5]])
PEER = """
import sys, cv2, numpy as np
images = np.load(sys.argv[1])
for name in ("GrayworldWB", "SimpleWB", "LearningBasedWB"):
    balance = getattr(cv2.xphoto, "create" + name)().balanceWhite
    results = [balance(images[key][..., ::-1].copy())[..., ::-1] for key in images]
    np.savez(f"{sys.argv[2]}/{name}.npz", *results)
"""


def wrong_balance(linear, gains):
    """Undo a smoothstep curve and a camera's matrix, apply the gains, and do both again."""
    flat = srgb_to_linear(0.5 - np.sin(np.arcsin(1 - 2 * linear_to_srgb(linear).clip(0, 1)) / 3))
    sensor = flat @ np.linalg.inv(MATRIX).T * (gains / gains[1]) ** 0.6
    encoded = linear_to_srgb((sensor.clip(0, 1) @ MATRIX.T).clip(0, 1))
    return srgb_to_linear(encoded**2 * (3 - 2 * encoded))


KINDS = {
    "good photo": None,
    "gains": lambda linear, gains: linear * gains,
    "white stays white": lambda linear, gains: gains * linear / (1 + (gains - 1) * linear),
    "wrong balance": wrong_balance,
}


def cases(photo, kind):
    if KINDS[kind] is None:
        return [photo]
    spoilt = (KINDS[kind](srgb_to_linear(photo / 255), gains) for gains in CASTS)
    return [np.rint(255 * linear_to_srgb(each.clip(0, 1))).astype(np.uint8) for each in spoilt]


def mean_angle(results, originals):
    pairs = zip(results, originals, strict=True)
    return np.mean([angle(result, good)[good.any(axis=2)].mean() for result, good in pairs])


def peer_results(python, images):
    with tempfile.TemporaryDirectory() as work:
        np.savez(given := Path(work, "given.npz"), *images)
        subprocess.run([python, "-c", PEER, given, work], check=True)
        return {f.stem: list(np.load(f).values()) for f in sorted(Path(work).glob("*WB.npz"))}


def score(args):
    photos = [np.array(Image.open(file).convert("RGB")) for file in sorted(args.photos.iterdir())]
    for kind in KINDS:
        pairs = [(case, photo) for photo in photos for case in cases(photo, kind)]
        given, originals = zip(*pairs, strict=True)
        ours = [ccbench.correct(image, method=args.method) for image in given]
        results = {"uncorrected": given, "ccbench": ours}
        results |= peer_results(args.peer, given) if args.peer else {}
        figures = (f"{name} {mean_angle(each, originals):.2f}" for name, each in results.items())
        print(f"{kind}: {', '.join(figures)}", flush=True)


def split(args):
    for number, file in enumerate(sorted(args.photos.iterdir())):
        folder = args.folder / ("training-photos" if number % 3 else "test-photos")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["split", "score"])
    parser.add_argument("photos", type=Path)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--method")
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    {"split": split, "score": score}[arguments.verb](arguments)
