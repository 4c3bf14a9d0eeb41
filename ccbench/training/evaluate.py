"""`ccbench.evaluate`: train and predict under a protocol, so that no image is scored by a model
that trained on it.
"""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ccbench.errors import UserError
from ccbench.methods.device import device_memory
from ccbench.methods.load import MethodSource, load_method, method_of
from ccbench.methods.method import Method
from ccbench.methods.naming import is_model_file, text_of
from ccbench.training.examples import Examples
from ccbench.training.fitting import Fitted
from ccbench.training.fold_models import fold_model, model_path
from ccbench.training.inputs import Folder, Inputs, open_inputs
from ccbench.training.learner import Learner, learner_of
from ccbench.training.options import Options
from ccbench.training.protocols import AS_IS, PROTOCOLS, Part, protocol_named
from ccbench.training.results import Answers, Result
from ccbench.training.seen import seen_by_start
from ccbench.training.train import command_of

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What was run and what came of it.

    Attributes:
        models: the model file of each part, by the run's seed and the part's name.
        results: one for each run, data set and kind of uncertainty.
    """

    parts: Sequence[Part]
    models: Mapping[tuple[int, str], Path]
    results: Sequence[Result]


def evaluate(
    method: MethodSource,
    folders: Folder | Sequence[Folder],
    output: str | os.PathLike[str],
    *,
    protocol: str | None = None,
    uncertainty: Sequence[str] | None = None,
    **options: Any,
) -> Evaluation:
    """Write out-of-fold predictions, their cards and their scores to the folder `output`.

    Args:
        method: an estimator's name, a model file, `file.py:name` or a callable, with or without
            `+KIND`. An object with a `fit(images, lights)` method is fitted in each fold.
        protocol: a key of `PROTOCOLS`. By default, a model file is scored as it is, and anything
            else on the data set's own split or, without one, on folds.
        uncertainty: the kinds to predict; by default, all that the estimator supports.
        options: the fields of `Options`.
    """
    folder, settings = Path(output).expanduser(), Options(**options)
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the results.")
    if protocol == AS_IS or (protocol is None and is_model_file(text_of(method))):
        return _as_it_is(method, uncertainty, open_inputs(folders), folder, settings)

    learner = learner_of(method, uncertainty, settings)
    inputs = open_inputs(folders, learner.takes_photos)
    if not len(inputs.examples):
        raise UserError("There are no labelled images to score. Add a data set with a gt.csv.")
    protocol = protocol_named(protocol, inputs.examples)
    parts = PROTOCOLS[protocol].parts(inputs.examples)
    learner = with_unseen_start(learner, parts)
    command = _command(method, inputs, uncertainty, folder, protocol, settings)
    folder.mkdir(parents=True, exist_ok=True)
    models, results = {}, []
    for number, seed in enumerate(settings.seeds):
        run, answers = learner.seeded(seed), Answers(inputs.examples.pool, seed)
        for part in parts:
            with device_memory():
                fitted = fold_model(run, replace(inputs, examples=part.train), part.name, folder)
            _predict(run, fitted, part.test, answers)
            if run.own is None and not run.stages:
                models[seed, part.name] = model_path(folder, run, part.name)
        place = folder / f"run{number + 1}" if number else folder
        results += answers.write(place, PROTOCOLS[protocol].label, command)
    return Evaluation(parts, models, results)


def _as_it_is(
    source: MethodSource,
    kinds: Sequence[str] | None,
    inputs: Inputs,
    folder: Path,
    options: Options,
) -> Evaluation:
    if options.given().keys() - {"device"}:
        raise UserError(
            "A model is scored as it is, with no training, so training options have no effect. "
            "Leave them out, or give --protocol folds to train it further in each fold."
        )
    wanted: Sequence[str | None] = kinds or (None,)
    methods = [load_method(source, options.device, uncertainty=kind) for kind in wanted]
    (part,) = parts = PROTOCOLS[AS_IS].parts(inputs.examples)
    answers = Answers(inputs.examples.pool, options.seed)
    answers.add(methods, part.test, methods[0].training)
    command = _command(source, inputs, kinds, folder, AS_IS, options)
    return Evaluation(parts, {}, answers.write(folder, PROTOCOLS[AS_IS].label, command))


def _command(
    method: MethodSource,
    inputs: Inputs,
    kinds: Sequence[str] | None,
    folder: Path,
    protocol: str,
    options: Options,
) -> str:
    words = ["-o", folder.resolve().name, "--protocol", protocol, *options.words()]
    return command_of("evaluate", method, inputs, kinds, *words)


def with_unseen_start(learner: Learner, parts: Sequence[Part]) -> Learner:
    """Shipped weights that trained on the scored images are no start, unless the user insists."""
    learner = replace(learner, stages=tuple(with_unseen_start(s, parts) for s in learner.stages))
    if learner.start is None or learner.options.start is not None:
        return learner
    if not any(seen_by_start(learner.start, part.test).any() for part in parts):
        return learner
    logger.info("The shipped %s trained on these images, so each fold starts anew.", learner.name)
    return replace(learner, start=None)


def _methods(learner: Learner, fitted: Fitted) -> list[Method]:
    """One for each kind and, unless kinds were named, the estimator as its bare name runs."""
    bare = "single-shot" if "single-shot" in learner.kinds else None
    model, device = replace(fitted.model, default_kind=bare), learner.options.device
    fitted_kinds = [kind for kind in learner.kinds if kind in model.uncertainties]
    kinds: Sequence[str | None] = fitted_kinds if learner.asked else [None, *fitted_kinds]
    return [
        replace(
            method_of(model, kind, device, fitted.own),
            name=f"{learner.name}+{kind}" if kind else learner.name,
        )
        for kind in kinds or [None]
    ]


def _predict(learner: Learner, fitted: Fitted, test: Examples, answers: Answers) -> None:
    """A fold's model may know the test images from its start, or from another data set."""
    scored = {dataset.name for dataset, _ in test.by_dataset()}
    starts = [each.start for each in (learner, *learner.stages) if each.start]
    sets = [one for model in (fitted.model, *fitted.model.stages) for one in model.training]
    suspects = [one for one in sets if one.name not in scored]
    suspects += [one for start in starts for one in start.training]
    fitted_own = learner.own is not None and learner.learns_from_labels
    names = [one.name for one in sets] if fitted_own else []
    answers.add(_methods(learner, fitted), test, suspects, names)
