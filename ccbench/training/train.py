"""`ccbench.train`: fit a method on labelled folders, and write its model file."""

import logging
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.errors import UserError
from ccbench.methods.device import device_memory, resolve_device
from ccbench.methods.load import MethodSource
from ccbench.methods.model_file import Model, read_model, write_model
from ccbench.methods.naming import short_name
from ccbench.training.examples import Examples
from ccbench.training.fitting import cascade_of, fit_model
from ccbench.training.inputs import Folder, Inputs, open_inputs
from ccbench.training.learner import Learner, learner_of
from ccbench.training.options import Options

logger = logging.getLogger(__name__)


def train(
    method: MethodSource,
    folders: Folder | Sequence[Folder],
    output: str | PathLike[str],
    *,
    uncertainty: Sequence[str] | None = None,
    **options: Any,
) -> dict[Path, Model]:
    """Train, calibrate and write a model. Called again after a kill, it resumes.

    Args:
        method: an estimator's name, or a model file to go on from, with or without `+KIND`.
        uncertainty: the kinds to calibrate; by default, all that the estimator supports.
        options: the fields of `Options`.

    Returns:
        The model of each run, by its file. Its `notes` hold the held-out error.
    """
    settings = Options(**options)
    learner = learner_of(method, uncertainty, settings)
    if learner.own is not None:
        raise UserError(
            f"{learner.name} is your own code, which a model file cannot hold. "
            "`ccbench evaluate` fits and calibrates it fold by fold, and "
            "`ccbench predict --fit` on the train rows."
        )
    inputs = open_inputs(folders, learner.takes_photos)
    inputs = replace(inputs, examples=_training_rows(inputs.examples))
    first = Path(output).expanduser()
    seeds = learner.options.seeds
    paths = [first.with_stem(f"{first.stem}-run{k + 1}") if k else first for k in range(len(seeds))]
    for path in paths:
        _check_output(path)
    command = command_of("train", method, inputs, uncertainty, "-o", first.name, *settings.words())
    models = {}
    with _processes(learner) as leader, device_memory():
        for path, seed in zip(paths, seeds, strict=True):
            model = _model(learner.seeded(seed), inputs, _checkpoints(path))
            models[path] = replace(model, notes={**model.notes, "command": command})
            if leader:
                write_model(models[path], path)
    if not leader:
        return {}
    for path in paths:
        shutil.rmtree(_checkpoints(path), ignore_errors=True)
    return models


def command_of(
    verb: str, method: MethodSource, inputs: Inputs, kinds: Sequence[str] | None, *options: str
) -> str:
    """The command that does the same, with folders and files by name alone."""
    named = [] if kinds is None else ["--uncertainty", ",".join(kinds) or "none"]
    return shlex.join(["ccbench", verb, short_name(method), *inputs.names, *options, *named])


def _model(learner: Learner, inputs: Inputs, checkpoints: Path) -> Model:
    if learner.stages:
        return cascade_of(learner, [_model(stage, inputs, checkpoints) for stage in learner.stages])
    return fit_model(learner, inputs, checkpoints).model


def _training_rows(examples: Examples) -> Examples:
    """Of a data set that marks rows as `train`, only those."""
    marked = examples.column("split") == "train"
    keep = marked | ~np.isin(examples.owners, examples.owners[marked])
    if not keep.all():
        logger.info("Leaving out %d images that are not marked train.", (~keep).sum())
    return examples.take(keep)


def _check_output(path: Path) -> None:
    """Find out before hours of training that the model cannot be written, or would do harm."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, such as {path / 'model.safetensors'}.")
    if path.exists() and path.stat().st_size:
        try:
            read_model(path)
        except UserError:
            raise UserError(f"{path} exists and is no model. Name another file for -o.") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()


def _checkpoints(path: Path) -> Path:
    return path.with_name(f"{path.name}.checkpoints")


def _processes(learner: Learner) -> AbstractContextManager[bool]:
    """Gives whether this is the process that writes the files."""
    if not learner.uses_torch:
        return nullcontext(True)
    from ccbench.training.distributed import joined

    return joined(resolve_device(learner.options.device))
