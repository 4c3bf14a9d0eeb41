"""What `ccbench score` does not say of a pixel-wise method.

    python -m benchmarks.accuracy.mixed_light one-light FOLDER [--method M] [--against M]
    python -m benchmarks.accuracy.mixed_light surest FOLDER MAPS.npz [--without SCENE...]
    python -m benchmarks.accuracy.mixed_light photos FOLDER [--method M] [--against M]

`one-light` compares it with a global method on a data set of one light for each image. `surest`
gives the true and the stated error, and the error of each image's surest half of the pixels over
that of all its pixels. `photos` gives the mean angle per pixel, in 8-bit sRGB, from a good photo to
its correction, and to that of the same photo with a lamp on one side and a window on the other.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

import ccbench
from benchmarks.accuracy.finished_photos import CASTS, mean_angle
from ccbench.color.angles import angle
from ccbench.color.transfer import linear_to_srgb, srgb_to_linear
from ccbench.data.dataset import open_dataset
from ccbench.methods.load import load_method
from ccbench.scoring.pixel_wise import enlarged


def is_flat(light):
    return angle(light, light.reshape(-1, 3)[0]).max() < 0.05


def one_light(args):
    dataset = open_dataset(args.folder)
    images = [dataset.image(id_) for id_ in dataset.ids]
    maps, lights = (load_method(name).estimate(images) for name in (args.method, args.against))
    pairs = zip(maps, images, dataset.truth.lights, strict=True)
    ours = np.mean(
        [angle(e.light, true)[im.reduced(max(e.light.shape)).mask].mean() for e, im, true in pairs]
    )
    theirs = angle([each.light for each in lights], dataset.truth.lights).mean()
    flat = np.mean([is_flat(each.light) for each in maps])
    print(f"mean error {ours:.2f} against {theirs:.2f}: {ours / theirs:.3f}; flat maps {flat:.0%}")


def surest(args):
    truth, maps, rows = open_dataset(args.folder).truth, np.load(args.maps), []
    for id_ in (each for each in truth.ids if each.split("_")[0] not in args.without):
        true = truth.maps(id_)
        valid, size = true.any(axis=2), true.shape[:2]
        errors = angle(true, enlarged(maps[id_], size))[valid]
        stated = enlarged(maps[f"{id_}.uncertainty"][..., None], size)[valid, 0]
        half = errors[np.argsort(stated, kind="stable")[: len(errors) // 2]]
        rows.append((errors.mean(), stated.mean(), half.mean() / errors.mean()))
    error, stated, ratio = np.mean(rows, axis=0)
    print(f"mean error {error:.2f}, stated {stated:.2f}; the surest half has {ratio:.2f} of it")


def under_two_lights(photo):
    """Tungsten on the left fades into the camera's own white on the right."""
    share = 1 / (1 + np.exp(np.linspace(-5, 5, photo.shape[1])))[:, None]
    linear = srgb_to_linear(photo / 255) * (share * CASTS[0] + 1 - share)
    return np.rint(255 * linear_to_srgb(linear)).astype(np.uint8)


def photos(args):
    good = [np.array(Image.open(file).convert("RGB")) for file in sorted(args.folder.iterdir())]
    for kind, given in (("good photo", good), ("two lights", list(map(under_two_lights, good)))):
        results = {"uncorrected": given}
        for name in (args.against, args.method):
            results[name] = [ccbench.correct(photo, method=name) for photo in given]
        figures = (f"{name} {mean_angle(each, good):.2f}" for name, each in results.items())
        flat = np.mean([is_flat(ccbench.estimate(photo, args.method).light) for photo in given])
        print(f"{kind}: {', '.join(figures)}; flat maps {flat:.0%}", flush=True)


if __name__ == "__main__":
    verbs = {"one-light": one_light, "surest": surest, "photos": photos}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=verbs)
    parser.add_argument("folder", type=Path)
    parser.add_argument("maps", type=Path, nargs="?")
    parser.add_argument("--without", nargs="+", default=[])
    parser.add_argument("--method", default="local-density")
    parser.add_argument("--against", default="chroma-density")
    arguments = parser.parse_args()
    verbs[arguments.verb](arguments)
