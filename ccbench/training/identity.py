"""Telling whether a checkpoint or a kept model comes from the training that is now asked for."""

import hashlib
from dataclasses import replace
from pathlib import Path

from ccbench import __version__
from ccbench.training.inputs import Inputs
from ccbench.training.learner import Learner


def identity_of(learner: Learner, inputs: Inputs) -> str:
    """Changes with the options, start, labels and image files, but not with their folders."""
    examples = inputs.examples
    options = replace(learner.options, device="auto", start=None, imagenet=None, from_scratch=False)
    files = [dataset.files[id_] for dataset, rows in examples.by_dataset() for id_ in rows.ids]
    files += inputs.photo_files
    files += [Path(learner.options.imagenet).expanduser()] if learner.options.imagenet else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    given = {
        name: float(value) if isinstance(value, int) else value
        for name, value in options.given().items()
    }
    facts = (__version__, learner.estimator, given, stamps, examples.groups.tolist())
    digest = hashlib.sha256(repr(facts).encode())
    arrays = [examples.lights, *(matrix for matrix in examples.matrices if matrix is not None)]
    if learner.start:
        arrays += [array for _, array in sorted(learner.start.state.arrays.items())]
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()[:24]
