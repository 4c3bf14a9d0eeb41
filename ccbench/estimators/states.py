"""Putting several states into one, and taking checked values out of one."""

from collections.abc import Mapping

import numpy as np

from ccbench.color.arrays import Array
from ccbench.estimators.base import State


def nest(parts: Mapping[str, State]) -> State:
    """One state that holds each part under its name."""
    return State(
        {name: dict(state.settings) for name, state in parts.items()},
        {
            f"{name}/{key}": array
            for name, state in parts.items()
            for key, array in state.arrays.items()
        },
    )


def part(state: State, name: str) -> State:
    """The part that `nest` put under a name."""
    prefix = f"{name}/"
    arrays = {
        key.removeprefix(prefix): array
        for key, array in state.arrays.items()
        if key.startswith(prefix)
    }
    return State(dict(state.settings[name]), arrays)


def shaped(state: State, name: str, *shape: int | None) -> Array:
    """A stored array in float64, which must have this shape; None is any length but zero."""
    array = state.arrays[name]
    if array.ndim != len(shape) or any(
        length == 0 or wanted not in (None, length)
        for length, wanted in zip(array.shape, shape, strict=True)
    ):
        raise ValueError(f"the array {name!r} has the wrong shape, {array.shape}")
    return array.astype(np.float64)


def bounded(state: State, name: str, lowest: float, highest: float) -> float:
    """A stored number, which must lie in this range."""
    value = float(state.settings[name])
    if not lowest <= value <= highest:
        raise ValueError(f"the setting {name!r} is {value}, outside {lowest} to {highest}")
    return value
