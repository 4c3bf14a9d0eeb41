"""Each fold's model, kept on disk so that an evaluation never trains the same one twice."""

import hashlib
import logging
import re
import shutil
from dataclasses import replace
from pathlib import Path

from ccbench.errors import UserError
from ccbench.methods.model_file import Model, read_model, write_model
from ccbench.training.fitting import Fitted, cascade_of, fit_model
from ccbench.training.identity import identity_of
from ccbench.training.inputs import Inputs
from ccbench.training.learner import Learner

logger = logging.getLogger(__name__)


def model_path(folder: Path, learner: Learner, part: str) -> Path:
    """A part's name may hold a camera's, which is the user's text: only a safe form is used."""
    name = part.replace(" ", "-")
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,80}", name):
        mark = hashlib.sha256(name.encode()).hexdigest()[:8]
        name = re.sub(r"[^A-Za-z0-9]+", "-", name)[:60] + mark
    return folder / "models" / f"{learner.name}-{name}-seed{learner.options.seed}.safetensors"


def fold_model(learner: Learner, inputs: Inputs, part: str, folder: Path) -> Fitted:
    """The user's own code is always fitted anew, since nothing tells whether it has changed."""
    if learner.stages:
        stages = [fold_model(stage, inputs, part, folder).model for stage in learner.stages]
        return Fitted(cascade_of(learner, stages))
    path = model_path(folder, learner, part)
    checkpoints = path.with_suffix(".checkpoints")
    if learner.own is not None:
        return fit_model(learner, inputs, checkpoints)
    identity = identity_of(learner, inputs)
    if kept := _kept(path, identity, learner):
        logger.info("%s, %s: reusing %s", learner.name, part, path)
        return Fitted(kept)
    logger.info("%s, %s: training on %d images", learner.name, part, len(inputs.examples))
    model = fit_model(learner, inputs, checkpoints).model
    write_model(replace(model, notes={**model.notes, "identity": identity}), path)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return Fitted(read_model(path))


def _kept(path: Path, identity: str, learner: Learner) -> Model | None:
    try:
        model = read_model(path)
    except UserError:
        return None
    covers = model.uncertainties.keys() >= set(learner.kinds)
    return model if covers and model.notes.get("identity") == identity else None
