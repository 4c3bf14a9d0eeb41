"""`chroma-density` on cameras that it never saw, as it is and once adapted to a few labels.

    python -m benchmarks.accuracy.other_cameras unseen MODEL FOLDER
    python -m benchmarks.accuracy.other_cameras adapted MODEL FOLDER

MODEL must not have trained on FOLDER. `adapted` takes its labels from folds 2 and 3 of the camera
with the most images, and scores that camera's fold 1.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import ccbench
from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.methods.load import load_method

LABELS = (20, 50, 200)


def report(title, model, dataset, with_matrix=True):
    images = [dataset.image(name) for name in dataset.ids]
    images = images if with_matrix else [replace(image, matrix=None) for image in images]
    estimates = load_method(model).estimate(images)
    errors = angle([each.light for each in estimates], dataset.truth.lights)
    stated, radii = np.transpose([(each.uncertainty, each.radius90) for each in estimates])
    print(
        f"{title}: {len(errors)} images, mean {errors.mean():.2f}, median {np.median(errors):.2f}, "
        f"stated over true {stated.mean() / errors.mean():.2f}, "
        f"radius90 covers {np.mean(errors <= radii):.0%}",
        flush=True,
    )


def unseen(model, dataset):
    report("with its matrix", model, dataset)
    report("with no matrix", model, dataset, with_matrix=False)


def adapted(model, dataset):
    ids, columns = dataset.truth.ids, dataset.truth.columns
    cameras, counts = np.unique(columns["camera"], return_counts=True)
    own, scored = columns["camera"] == cameras[counts.argmax()], columns["fold"] == "1"
    test = dataset.subset(ids[own & scored])
    labelled = np.random.default_rng(0).permutation(ids[own & ~scored])
    report("0 labels", model, test)
    with tempfile.TemporaryDirectory() as work:
        for count in LABELS:
            file = Path(work, f"{count}.safetensors")
            ccbench.train("chroma-density", dataset.subset(labelled[:count]), file, start=model)
            report(f"{count} labels", file, test)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["unseen", "adapted"])
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    {"unseen": unseen, "adapted": adapted}[args.verb](args.model, open_dataset(args.folder))
