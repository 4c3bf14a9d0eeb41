"""From whatever a user names as a method to one that runs."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ccbench.errors import UserError
from ccbench.estimators.base import Estimator, State
from ccbench.imaging.image import Domain, Image
from ccbench.methods.assembly import assemble
from ccbench.methods.device import check_device
from ccbench.methods.method import Method, Variant
from ccbench.methods.model_file import Model, read_model, refusing_damage
from ccbench.methods.naming import code_named, is_code, is_model_file, model_path, split_name
from ccbench.methods.own import own_estimator
from ccbench.methods.registry import ESTIMATORS, check_pair, find, is_installed, shipped_file

MethodSource: TypeAlias = str | os.PathLike[str] | Callable[..., Any] | Estimator

_DOMAINS: tuple[Domain, ...] = ("raw", "photo")
_LONGEST_SIDE = 4096


def load_method(
    source: MethodSource, device: str = "auto", *, uncertainty: str | None = None
) -> Method:
    """A method from its name, a model file, `file.py:name`, a callable or an estimator object.

    Text may end in `+KIND`; for a callable, `uncertainty` says the same. Built-in methods are
    loaded once in a process. Text can name a file and run it, so never pass a visitor's.
    """
    check_device(device)
    if isinstance(source, Method) and uncertainty in (None, source.kind):
        return source
    if not isinstance(source, str | os.PathLike):
        name = getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__)
        return _own(source, str(name).strip("<>"), uncertainty)
    text, kind = split_name(os.fspath(source))
    kind = uncertainty or kind
    if is_code(text):
        return _own(*code_named(text), kind)
    if is_model_file(text):
        return _from_model_file(model_path(text), kind, device)
    return _built_in(text, kind, device)


def method_of(
    model: Model, kind: str | None = None, device: str = "auto", own: Estimator | None = None
) -> Method:
    """A model as a method, with its default kind unless one is named.

    `own` is the user's estimator, for a model that holds only the uncertainty fitted to it.
    """
    kind = model.default_kind if kind is None else kind
    if kind is not None:
        check_pair(model.estimator, kind)
    variant = assemble(model, kind, device, own)
    variants = dict.fromkeys((model.domain,) if variant.learnt else _DOMAINS, variant)
    provisional = kind is not None and kind not in model.uncertainties
    return _method(model.estimator, model.estimator, variants, kind, provisional)


def _method(
    name: str, base: str, variants: Mapping[Domain, Variant], kind: str | None, provisional: bool
) -> Method:
    pixelwise = base in ESTIMATORS and ESTIMATORS[base].pixelwise
    return Method(f"{name}+{kind}" if kind else name, base, variants, kind, provisional, pixelwise)


def _built_in(name: str, kind: str | None, device: str) -> Method:
    entry = find(name)
    if kind is None and "single-shot" in entry.kinds:
        kind = "single-shot"
    if kind is not None:
        check_pair(name, kind)
    models = _shipped_models(name)
    variants = {domain: _shipped_variant(model, kind, device) for domain, model in models.items()}
    fitted = entry.learnt and all(kind in model.uncertainties for model in models.values())
    return _method(name, name, variants, kind, kind is not None and not fitted)


@cache
def _shipped_models(name: str) -> dict[Domain, Model]:
    entry = find(name)
    if not is_installed(name):
        raise UserError(
            f"{name} comes without weights. Make some with `ccbench train {name} FOLDER -o MODEL`, "
            "and name that file as the method."
        )
    if entry.stages:
        stages = tuple(_shipped_models(stage)["raw"] for stage in entry.stages)
        return {"raw": Model(name, State({}, {}), stages=stages)}
    files = {domain: shipped_file(name, domain) for domain in _DOMAINS}
    models = {domain: read_model(file) for domain, file in files.items() if file.exists()}
    general = next(iter(models.values()), Model(name, State({}, {})))
    return {each: models.get(each, general) for each in _DOMAINS if each in entry.domains}


@cache
def _shipped_variant(model: Model, kind: str | None, device: str) -> Variant:
    return assemble(model, kind, device)


def _from_model_file(path: Path, kind: str | None, device: str) -> Method:
    model = read_model(path)
    if model.estimator not in ESTIMATORS:
        raise UserError(
            f"{path}: this model is for {model.estimator[:60]!r}, which this ccbench does not have."
        )
    with refusing_damage(path):
        method = method_of(model, kind, device)
        _try_out(method, model.domain)
    return _method(path.stem, method.base, method.variants, method.kind, method.provisional)


def _try_out(method: Method, domain: Domain) -> None:
    """Parts that do not fit together show now, not in the middle of a run."""
    if not 1 <= method.side <= _LONGEST_SIDE:
        raise ValueError(f"it asks for images of {method.side} pixels a side")
    pixels = np.random.default_rng(0).uniform(0.1, 0.9, (16, 16, 3))
    with np.errstate(all="ignore"):
        method.estimate([Image.of(pixels, domain)])


def _own(source: Any, name: str, kind: str | None) -> Method:
    """The base name has a mark that no built-in has, so that none is mistaken for one."""
    method = method_of(Model(f"{name}()", State({}, {})), kind, own=own_estimator(source, name))
    return _method(name, method.base, method.variants, kind, method.provisional)
