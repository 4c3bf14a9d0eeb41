"""Each fold's model, kept on disk so that an evaluation never trains the same one twice."""

import hashlib
import logging
import re
import shutil
from dataclasses import replace
from pathlib import Path

from ccbench import __version__
from ccbench.errors import UserError
from ccbench.methods.model_file import Model, read_model, write_model
from ccbench.training.examples import Examples
from ccbench.training.fitting import Fitted, Photos, cascade_of, fit_model
from ccbench.training.learner import Learner
from ccbench.training.protocols import Part

logger = logging.getLogger(__name__)


def model_path(folder: Path, learner: Learner, part: Part) -> Path:
    """A part's name may hold a camera's, which is the user's text: only a safe form is used."""
    name = part.name.replace(" ", "-")
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,80}", name):
        name = (
            re.sub(r"[^A-Za-z0-9]+", "-", name)[:60] + hashlib.sha256(name.encode()).hexdigest()[:8]
        )
    return folder / "models" / f"{learner.name}-{name}-seed{learner.options.seed}.safetensors"


def fold_model(learner: Learner, part: Part, photos: Photos, folder: Path) -> Fitted:
    """The user's own code is always fitted anew, since nothing tells whether it has changed."""
    if learner.stages:
        stages = [fold_model(stage, part, photos, folder).model for stage in learner.stages]
        return Fitted(cascade_of(learner, stages))
    path = model_path(folder, learner, part)
    checkpoints = path.with_suffix(".checkpoints")
    if learner.own is not None:
        return fit_model(learner, part.train, photos, checkpoints)
    identity = _identity(learner, part.train, photos)
    if kept := _kept(path, identity, learner):
        logger.info("%s, %s: reusing %s", learner.name, part.name, path)
        return Fitted(kept)
    logger.info("%s, %s: training on %d images", learner.name, part.name, len(part.train))
    model = fit_model(learner, part.train, photos, checkpoints).model
    write_model(replace(model, notes={**model.notes, "identity": identity}), path)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return Fitted(read_model(path))


def _kept(path: Path, identity: str, learner: Learner) -> Model | None:
    try:
        model = read_model(path)
    except UserError:
        return None
    same = model.notes.get("identity") == identity and model.uncertainties.keys() >= {
        *learner.kinds
    }
    return model if same else None


def _identity(learner: Learner, examples: Examples, photos: Photos) -> str:
    """Changes with anything that could change the model, but not with the folders' paths."""
    options = replace(learner.options, device="auto", start=None, imagenet=None, from_scratch=False)
    files = [file for dataset in examples.datasets for file in dataset.files.values()]
    files += [file for album in photos.values() for file in album]
    files += [Path(learner.options.imagenet).expanduser()] if learner.options.imagenet else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    facts = (__version__, learner.estimator, options.given(), stamps, examples.groups.tolist())
    digest = hashlib.sha256(repr(facts).encode())
    arrays = [examples.lights, *(matrix for matrix in examples.matrices if matrix is not None)]
    if learner.start:
        arrays += [array for _, array in sorted(learner.start.state.arrays.items())]
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()
