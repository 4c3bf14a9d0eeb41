"""A trained model as one safetensors file: arrays and JSON, and nothing that can run."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.estimators.base import State
from ccbench.estimators.camera import stored_camera
from ccbench.estimators.states import nest, part
from ccbench.files import replacing
from ccbench.imaging.image import Domain
from ccbench.methods.provenance import TrainingSet

FORMAT_VERSION = 1
MOST_BYTES = 1_000_000_000
_KEY = "ccbench"


@dataclass(frozen=True, eq=False)
class Model:
    """An estimator and all that was learnt for it.

    Attributes:
        estimator: its name in the registry, or the name of the user's own that was calibrated.
        state: float32 arrays are stored as float16; every other type is stored exactly.
        domain: the kind of image that it was trained on.
        uncertainties: the state of each fitted `Uncertainty`, by kind.
        default_kind: the one that the model reports when none is named.
        camera: the reference camera in whose RGB it was trained; None if it takes images as given.
        stages: a cascade's models.
        notes: how it was made, as JSON.
    """

    estimator: str
    state: State
    domain: Domain = "raw"
    training: tuple[TrainingSet, ...] = ()
    uncertainties: Mapping[str, State] = field(default_factory=dict)
    default_kind: str | None = None
    camera: Array | None = None
    stages: tuple["Model", ...] = ()
    notes: Mapping[str, Any] = field(default_factory=dict)


def write_model(model: Model, path: Path) -> None:
    """Write the file whole, or not at all."""
    state = _packed(model)
    header = json.dumps({"format": FORMAT_VERSION, **state.settings}, allow_nan=False)
    content = save({key: _stored(array) for key, array in state.arrays.items()}, {_KEY: header})
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def read_model(path: Path) -> Model:
    """Read a file that may be broken, foreign or hostile."""
    if not path.is_file():
        raise UserError(f"{path}: there is no such model file. `ccbench train` makes one.")
    if path.suffix.lower() == ".onnx":
        raise UserError(f"{path}: ONNX is for other runtimes. Name the model's .safetensors file.")
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path}: a model file may have at most {MOST_BYTES:,} bytes.")
    with refusing_damage(path), safe_open(path, framework="numpy") as file:
        metadata = file.metadata() or {}
        if _KEY not in metadata:
            raise ValueError("it holds weights, but no description of a ccbench model")
        settings = json.loads(metadata[_KEY])
        if settings["format"] > FORMAT_VERSION:
            raise UserError(f"{path}: a newer ccbench wrote this model. Upgrade ccbench to use it.")
        names = file.keys()
        return _unpacked(State(settings, {key: _loaded(file.get_tensor(key)) for key in names}))


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Whatever goes wrong while a file's content is put to use is that file's fault."""
    try:
        yield
    except (UserError, PermissionError):
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise UserError(
            f"{path}: this is not a usable ccbench model ({cause[:200]}). Copy the file again, or "
            "make one with `ccbench train`. PyTorch and pickle files are never loaded."
        ) from error


def _stored(array: Array) -> Array:
    array = np.asarray(array, order="C")
    if not np.isfinite(array).all():
        raise UserError("Training gave weights that are not finite. Lower the learning rate.")
    fits = array.dtype == np.float32 and np.abs(array).max(initial=0) <= np.finfo(np.float16).max
    return array.astype(np.float16) if fits else array


def _loaded(array: Array) -> Array:
    array = array.astype(np.float32) if array.dtype == np.float16 else array
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError("it holds numbers that are not finite and real")
    return array


def _packed(model: Model) -> State:
    about = {
        "estimator": model.estimator,
        "domain": model.domain,
        "default_kind": model.default_kind,
        "notes": dict(model.notes),
    }
    training = {
        str(index): State({"name": each.name, "images": each.images}, {"seen": each.fingerprints})
        for index, each in enumerate(model.training)
    }
    return nest(
        {
            "about": State(about, {} if model.camera is None else {"camera": model.camera}),
            "estimator": model.state,
            "training": nest(training),
            "uncertainties": nest(model.uncertainties),
            "stages": nest({str(index): _packed(each) for index, each in enumerate(model.stages)}),
        }
    )


def _unpacked(state: State) -> Model:
    about = part(state, "about")
    domain, default_kind = about.settings["domain"], about.settings["default_kind"]
    uncertainties = _parts(part(state, "uncertainties"))
    if domain not in ("raw", "photo"):
        raise ValueError(f"its domain is {domain!r}")
    if default_kind is not None and default_kind not in uncertainties:
        raise ValueError("it lacks its default uncertainty")
    return Model(
        estimator=str(about.settings["estimator"]),
        state=part(state, "estimator"),
        domain=domain,
        training=tuple(map(_training_set, _parts(part(state, "training")).values())),
        uncertainties=uncertainties,
        default_kind=default_kind,
        camera=stored_camera(about),
        stages=tuple(map(_unpacked, _parts(part(state, "stages")).values())),
        notes=dict(about.settings["notes"]),
    )


def _parts(state: State) -> dict[str, State]:
    if len(state.settings) > 1000:
        raise ValueError("it has too many parts")
    return {name: part(state, name) for name in state.settings}


def _training_set(state: State) -> TrainingSet:
    fingerprints = state.arrays["seen"].astype(np.int64).ravel()
    return TrainingSet(str(state.settings["name"]), int(state.settings["images"]), fingerprints)
