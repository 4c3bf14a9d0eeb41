"""What a user names as the method to train or evaluate, and the model that it starts from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ccbench.errors import UserError
from ccbench.methods.device import check_device
from ccbench.methods.entries import Recipe
from ccbench.methods.load import MethodSource, load_method
from ccbench.methods.model_file import Model, read_model
from ccbench.methods.naming import code_named, is_code, is_model_file, model_path, split_name
from ccbench.methods.own import learns_from_maps
from ccbench.methods.registry import ESTIMATORS, check_pair, find, shipped_file, supported_kinds
from ccbench.training.options import Options, flag

_ALWAYS_HEEDED = {"seed", "device", "paper", "runs", "holdout", "from_scratch"}


@dataclass(frozen=True, eq=False)
class Learner:
    """A method before it has met the data.

    Attributes:
        name: for the files of its results.
        estimator: its name in the registry, or the marked name of the user's own.
        kinds: the kinds of uncertainty to fit.
        asked: whether the user named those kinds. The first is then the model's default.
        own: the user's function or object.
        stages: a cascade's.
    """

    name: str
    estimator: str
    kinds: tuple[str, ...]
    asked: bool
    options: Options
    start: Model | None = None
    own: Any = None
    stages: tuple["Learner", ...] = ()

    @property
    def recipe(self) -> Recipe | None:
        return find(self.estimator).recipe if self.own is None else None

    @property
    def takes_photos(self) -> bool:
        return self.recipe is not None and self.recipe.photos

    @property
    def learns_from_labels(self) -> bool:
        return not self.recipe.unsupervised if self.recipe else hasattr(self.own, "fit")

    @property
    def uses_torch(self) -> bool:
        return any(each.recipe and "steps" in each.recipe.options for each in (self, *self.stages))

    @property
    def default_kind(self) -> str | None:
        """What the model reports when no kind is named."""
        if self.asked and self.kinds:
            return self.kinds[0]
        return next((kind for kind in ("single-shot", "epistemic") if kind in self.kinds), None)

    def seeded(self, seed: int) -> "Learner":
        """For one of the runs."""
        stages = tuple(stage.seeded(seed) for stage in self.stages)
        return replace(self, options=replace(self.options, seed=seed, runs=None), stages=stages)


def learner_of(method: MethodSource, kinds: Sequence[str] | None, options: Options) -> Learner:
    """From a name, a model file to go on from, or the user's own code; text may end in +KIND."""
    check_device(options.device)
    if isinstance(method, str | os.PathLike):
        method, kind = split_name(os.fspath(method))
        kinds = [kind, *(kinds or ())] if kind else kinds
    if not isinstance(method, str) or is_code(method):
        return _own(method, kinds, options)
    if not is_model_file(method):
        return _built_in(method, kinds, options)
    if options.start:
        raise UserError(f"{method} is already a model to start from. Leave out --from.")
    name = read_model(model_path(method)).estimator
    adapts = any("start" in find(each).options for each in find(name).stages or [name])
    return _built_in(name, kinds, replace(options, start=method) if adapts else options)


def _own(method: Any, kinds: Sequence[str] | None, options: Options) -> Learner:
    source, name = code_named(method) if isinstance(method, str) else (method, None)
    loaded = load_method(source, options.device)
    name = name or loaded.name
    _refuse_unheeded(name, options, ())
    no_kinds = kinds is None and learns_from_maps(source)  # They all score one light.
    chosen = () if no_kinds else _kinds(loaded.base, kinds, options)
    return Learner(name, loaded.base, chosen, kinds is not None, options, own=source)


def _built_in(name: str, kinds: Sequence[str] | None, options: Options) -> Learner:
    entry = find(name)
    chosen = _kinds(name, kinds, options)
    if entry.stages:
        stages = tuple(_built_in(stage, ["single-shot"], options) for stage in entry.stages)
        return Learner(name, name, (), False, options, stages=stages)
    _refuse_unheeded(name, options, entry.options)
    recipe = entry.recipe
    start = _start(name, recipe, options) if recipe and "start" in recipe.options else None
    if start and recipe and recipe.unsupervised:  # Its labelled sets served only to calibrate.
        photos = tuple(each for each in start.training if not len(each.fingerprints))
        start = replace(start, training=photos)
    return Learner(name, name, chosen, kinds is not None, options, start)


def _kinds(estimator: str, kinds: Sequence[str] | None, options: Options) -> tuple[str, ...]:
    if kinds is None:
        return supported_kinds(estimator) if options.holdout else ()
    for kind in kinds:
        check_pair(estimator, kind)
    if kinds and not options.holdout:
        raise UserError("Uncertainty is calibrated on held-out rows. Give a --holdout above 0.")
    return tuple(dict.fromkeys(kinds))


def _refuse_unheeded(name: str, options: Options, heeded: Sequence[str]) -> None:
    if unheeded := sorted(options.given().keys() - _ALWAYS_HEEDED - set(heeded)):
        raise UserError(f"{name} has no use for {', '.join(map(flag, unheeded))}. Leave it out.")


def _start(name: str, recipe: Recipe, options: Options) -> Model | None:
    """The user's model or, unless the options call for another network, the shipped one."""
    if options.start is None:
        reshaped = options.size or options.width or options.depth
        anew = options.from_scratch or options.paper or options.imagenet or reshaped
        file = shipped_file(name, options.domain)
        return None if anew or not file.exists() else read_model(file)
    path = model_path(os.fspath(options.start))
    if str(options.start) in ESTIMATORS:
        path = shipped_file(str(options.start), options.domain)
    elif path.is_dir():
        files = [path / f"{each}.safetensors" for each in (name, name.removesuffix("-ss"))]
        path = next((file for file in files if file.exists()), files[0])
    model = read_model(path)
    if model.estimator == recipe.builds_on:
        return model
    for candidate in (model, *model.stages):
        if find(candidate.estimator).target == find(name).target:
            return candidate
    raise UserError(f"{path} is a {model.estimator} model, and {name} cannot start from that.")
