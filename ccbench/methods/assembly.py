"""From a model's stored states to estimators that run."""

from typing import Any

from ccbench.errors import UserError
from ccbench.estimators.base import Estimator
from ccbench.estimators.camera import ThroughCamera
from ccbench.estimators.states import part
from ccbench.methods.device import device_memory, resolve_device
from ccbench.methods.method import Variant
from ccbench.methods.model_file import Model, read_model
from ccbench.methods.registry import ESTIMATORS, find, imported, kind_class, shipped_file
from ccbench.uncertainty.base import Uncertainty, WithUncertainty
from ccbench.uncertainty.calibration import Calibration
from ccbench.uncertainty.cascade import Cascade, Stage
from ccbench.uncertainty.photos import CalibratedOnRaw

_GENERAL = "gray-world"
"""The shipped model whose lights and perturbation serve an estimator that has none."""


def assemble(model: Model, kind: str | None, device: str, own: Estimator | None = None) -> Variant:
    """The model's estimator, or the user's own in its place, with one kind of uncertainty."""
    if own is None and find(model.estimator).stages:
        return _cascade(model, device)
    bare = own or _placed(_estimator(model), model, device)
    plain = _through_camera(bare, model)
    learnt = own is None and find(model.estimator).learnt
    if kind is None:
        return Variant(plain, plain, model.training, learnt).without_uncertainty()
    whole = _in_any_domain(_with_kind(bare, model, kind, device), model)
    return Variant(whole, plain, model.training, learnt)


def uncertainty_of(model: Model, kind: str) -> Uncertainty:
    """The kind as the model holds it; failing that, a general form with no calibration."""
    kind_type = kind_class(model.estimator, kind)
    if kind in model.uncertainties:
        state = model.uncertainties[kind]
        calibration = Calibration.from_state(part(state, "calibration"))
        return Uncertainty(kind_type.from_state(part(state, "kind")), calibration)
    if kind == "epistemic":
        return Uncertainty(uncertainty_of(read_model(shipped_file(_GENERAL)), kind).kind)
    if kind == "dual-shot":
        raise UserError(
            f"This {model.estimator} model was trained without dual-shot uncertainty. "
            f"Train one with `ccbench train {model.estimator}+dual-shot`."
        )
    return Uncertainty(kind_type())


def _estimator(model: Model) -> Estimator:
    entry = find(model.estimator)
    target = imported(entry.target)
    estimator: Estimator = target.from_state(model.state) if entry.learnt else target
    return estimator


def _placed(runner: Any, model: Model, device: str) -> Any:
    entry = ESTIMATORS.get(model.estimator)
    if entry and entry.network and hasattr(runner, "to"):
        with device_memory():
            runner.to(resolve_device(device))
    return runner


def _with_kind(bare: Estimator, model: Model, kind: str, device: str) -> Estimator:
    uncertainty = uncertainty_of(model, kind)
    _placed(uncertainty.kind, model, device)
    return _through_camera(WithUncertainty(bare, uncertainty), model)


def _in_any_domain(estimator: Estimator, model: Model) -> Estimator:
    return CalibratedOnRaw(estimator) if model.domain == "raw" else estimator


def _through_camera(estimator: Estimator, model: Model) -> Estimator:
    return estimator if model.camera is None else ThroughCamera(estimator, model.camera)


def _cascade(model: Model, device: str) -> Variant:
    entry = find(model.estimator)
    if tuple(stage.estimator for stage in model.stages) != entry.stages:
        raise ValueError(f"its stages are not {' and '.join(entry.stages)}")
    calibration = uncertainty_of(model.stages[0], "single-shot").calibration
    if calibration is None:
        raise ValueError("its first stage is not calibrated")
    rule = imported(entry.target)
    first, second = (_stage(stage, device) for stage in model.stages)
    cascade = _in_any_domain(
        Cascade(first, second, rule, rule.threshold(calibration)), model.stages[0]
    )
    return Variant(cascade, cascade, sum((stage.training for stage in model.stages), ()))


def _stage(model: Model, device: str) -> Stage:
    network = _placed(_estimator(model), model, device)
    with device_memory():
        return Stage(_with_kind(network, model, "single-shot", device), network.flops())
