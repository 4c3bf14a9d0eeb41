"""A researcher's own method: a callable, an estimator object, or `file.py:name`."""

import copy
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.util import module_from_spec, spec_from_file_location
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.imaging.image import Image

FULL_SIZE = 2**16
"""The `side` of a method that does not state one: it is given every pixel."""

_EXPECTED = "Return the light as three numbers, (light, uncertainty), or an H x W x 3 light map."
_CALLS = "ccbench calls name(pixels) or name.estimate(images), and name.fit(images, lights)."
_UNFITTED = "\nIts fit was not called. `ccbench predict --fit` and `ccbench evaluate` call it."
_NOT_THE_USERS = (f"{Path(__file__).parents[1]}{os.sep}", copy.__file__, "<frozen")
_added_folders: list[str] = []


@dataclass(frozen=True, eq=False)
class OwnEstimator:
    """Runs a user's code, and checks what it answers."""

    name: str
    run: Callable[[Sequence[Image]], Sequence[Any]]
    side: int
    advice: str = ""

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        with _blaming(self.name, _CALLS, self.advice):
            answers = list(self.run([*map(lent, images)]))
        if len(answers) != len(images):
            raise UserError(f"{self.name} gave {len(answers)} answers for {len(images)} images.")
        return [self._checked(*pair) for pair in zip(answers, images, strict=True)]

    def _checked(self, answer: Any, image: Image) -> Estimate:
        try:
            estimate = _as_estimate(answer)
        except (TypeError, ValueError, RuntimeError) as error:
            raise UserError(f"{self.name} returned {_described(answer)}. {_EXPECTED}") from error
        light = estimate.light
        if not image.mask.any() and light.ndim == 1:
            return replace(estimate, light=unit(np.ones(3)), uncertainty=_finite(estimate))
        if not np.isfinite(light).all() or (light.ndim == 1 and light.sum() <= 0):
            raise UserError(f"{self.name} returned a light that is not finite and positive.")
        if estimate.uncertainty != _finite(estimate):
            raise UserError(f"{self.name} returned an uncertainty that is not finite.")
        return replace(estimate, light=unit(light))


def own_estimator(source: Any, name: str) -> OwnEstimator:
    """From a function of H x W x 3 linear pixels, an `Estimator`, or a class of either."""
    advice = ""
    if isinstance(source, type):
        advice = _UNFITTED if hasattr(source, "fit") else ""
        source = _fresh(source, name)
    side = getattr(source, "side", FULL_SIZE)
    if not isinstance(side, Real) or not float(side) >= 1:
        raise UserError(f"{name}.side is {side!r}. Give the longest side in pixels, such as 256.")
    side = int(min(float(side), FULL_SIZE))
    if hasattr(source, "estimate"):
        return OwnEstimator(name, source.estimate, side, advice)
    if not callable(source):
        raise UserError(f"{name} is not a method. Name a function that takes an RGB array.")
    return OwnEstimator(
        name, lambda images: [source(image.pixels) for image in images], side, advice
    )


def fitted(
    source: Any,
    name: str,
    images: Callable[[int], Sequence[Image]],
    lights: Array,
    maps: Iterable[Array | None],
) -> Any:
    """A copy of an object, or an instance of a class, fitted on the `images` of its side.

    Their true light `maps` are read only for a `fit` that asks for them.
    """
    source = _fresh(source, name)
    given: Sequence[Any] = images(own_estimator(source, name).side)
    if not hasattr(source, "estimate"):
        given = [image.pixels for image in given]
    more = {"maps": list(maps)} if learns_from_maps(source) else {}
    with _blaming(name, _CALLS):
        source.fit(given, lights.copy(), **more)
    return source


def learns_from_maps(source: Any) -> bool:
    fit = getattr(source, "fit", None)
    return inspect.isroutine(fit) and "maps" in inspect.signature(fit).parameters


def _fresh(source: Any, name: str) -> Any:
    """So that nothing that was learnt in one fold reaches another."""
    with _blaming(name, "Name a class that needs no arguments, or an object that can be copied."):
        return source() if isinstance(source, type) else copy.deepcopy(source)


def lent(image: Image) -> Image:
    """A copy, since code that changes its input must not change the photo or the next pass."""
    return replace(image, pixels=image.pixels.copy(), mask=image.mask.copy())


def from_file(path: Path, name: str) -> Any:
    """Run a Python file, which may import its neighbours, and take one name from it."""
    path = path.resolve()
    module_name = f"ccbench_own_{sha256(bytes(path)).hexdigest()[:12]}"
    spec = spec_from_file_location(module_name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise UserError(f"{path}: there is no such Python file. Give the method as file.py:name.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
        _added_folders.append(str(path.parent))
    sys.modules[module_name] = module = module_from_spec(spec)
    with _blaming(path.name):
        spec.loader.exec_module(module)
    if not hasattr(module, name):
        defined = [
            key
            for key, value in vars(module).items()
            if getattr(value, "__module__", None) == module_name
        ]
        cause = f"{path} has no {name!r}" if name else f"{path}: no function is named"
        raise UserError(
            f"{cause}. Give the method as {path.name}:NAME; "
            f"the file defines {', '.join(defined) or 'no function'}."
        )
    return getattr(module, name)


def forget_neighbours() -> None:
    """Drop what earlier files imported from beside them, which may have been edited since."""
    while _added_folders:
        folder = _added_folders.pop()
        sys.path.remove(folder)
        for name, module in list(sys.modules.items()):
            top = name.partition(".")[0]
            file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
            beside = file == Path(folder, f"{top}.py") or file.is_relative_to(Path(folder, top))
            if beside and top != "ccbench":
                del sys.modules[name]


def _as_estimate(answer: Any) -> Estimate:
    if not isinstance(answer, Estimate):
        paired = isinstance(answer, tuple | list) and len(answer) == 2
        answer = Estimate(*answer) if paired else Estimate(answer)
    light = _as_array(answer.light)
    light = light.ravel() if light.size == 3 else light
    if light.ndim not in (1, 3) or light.shape[-1] != 3 or light.size == 0:
        raise ValueError(light.shape)
    if answer.uncertainty is None:
        return replace(answer, light=light)
    spread = _as_array(answer.uncertainty)
    if spread.size != 1 and (light.ndim != 3 or spread.shape != light.shape[:2]):
        raise ValueError(spread.shape)
    maps = answer.maps if spread.size == 1 else {**answer.maps, "uncertainty": spread}
    return replace(answer, light=light, uncertainty=float(spread.mean()), maps=maps)


def _described(answer: Any) -> str:
    """An array by its shape, which is what is wrong with it."""
    if isinstance(answer, tuple) and len(answer) == 2:
        return f"({', '.join(map(_described, answer))})"
    shape = " x ".join(map(str, getattr(answer, "shape", ())))
    return f"an array of {shape}" if shape else f"{answer!r:.60}"


def _as_array(value: Any) -> NDArray[np.float64]:
    """A network's tensor may carry a gradient, or lie on a GPU."""
    plain = value.detach().cpu().double() if hasattr(value, "detach") else value
    return np.asarray(plain, dtype=np.float64)


def _finite(estimate: Estimate) -> float | None:
    """The uncertainty; where it is not finite, the largest error that positive colours allow."""
    stated = estimate.uncertainty
    return stated if stated is None or np.isfinite(stated) else 90.0


@contextmanager
def _blaming(name: str, remedy: str = "", advice: str = "") -> Iterator[None]:
    """A failure in the user's code is theirs to put right, so say where it happened.

    A script that exits counts as one, or the run would end as if it had succeeded. The remedy is
    for a call that failed before any of their code ran, and the advice for one inside it.
    """
    try:
        yield
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((f for f in frames if not f.filename.startswith(_NOT_THE_USERS)), None)
        cause = f"{type(error).__name__}: {error}"
        if frame is None:
            raise UserError(f"{name} failed: {cause}. {remedy}".strip()) from error
        raise UserError(
            f"{name} failed at {frame.filename}, line {frame.lineno}: {cause}{advice}"
        ) from error
