"""The columns that truth files and prediction files share: an id, and one light or two."""

from collections.abc import Mapping, Sequence

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.export import Value, write_table
from ccbench.tables.header import Layout
from ccbench.tables.table import Table

ONE_LIGHT = ("r", "g", "b")
TWO_LIGHTS = ("r1", "g1", "b1", "r2", "g2", "b2")

LAYOUT = Layout(
    keys=(
        *("image", "image_id", "image_name", "filename", "file_name", "file"),
        *("img", "image_path", "path", "name", "id"),
    ),
    numbers={
        "r": ("red", "mean_r"),
        "g": ("green", "mean_g"),
        "b": ("blue", "mean_b"),
        **dict.fromkeys(TWO_LIGHTS, ()),
        "uncertainty": (),
    },
    example="image,r,g,b",
)


def light_columns(table: Table) -> tuple[str, ...]:
    return TWO_LIGHTS if "r1" in table.columns and "r" not in table.columns else ONE_LIGHT


def columns_of(lights: Array) -> tuple[str, ...]:
    return TWO_LIGHTS if lights.ndim == 3 else ONE_LIGHT


def has_positive_sum(lights: Array) -> Array:
    r, g, b = np.moveaxis(lights, -1, 0)
    with np.errstate(over="ignore"):
        return np.asarray(np.add(r, g, dtype=np.float64) + b > 0)


def true_map(place: str, lights: Array) -> Array:
    """A map of true lights in its own dtype, black wherever a value is negative or not finite."""
    if lights.ndim != 3 or lights.shape[2] != 3:
        raise UserError(f"{place}: the shape is {lights.shape}. Give height x width x 3, as RGB.")
    if lights.size and not (lights.min() >= 0 and np.isfinite(lights.max())):
        usable = ((lights >= 0) & np.isfinite(lights)).all(axis=-1, keepdims=True)
        lights = np.where(usable, lights, 0)
    if not lights.any():
        raise UserError(f"{place}: no pixel has a true light. Fill some, or leave the image out.")
    return lights


def read_lights(table: Table, columns: Sequence[str]) -> Array:
    """N x 3, or N x 2 x 3: finite, and each with a positive sum."""
    lights = table.numbers(columns).reshape(len(table), -1, 3)
    for at in range(lights.shape[1]):
        names = ", ".join(columns[3 * at : 3 * at + 3])
        remedy = "Give the colour of the light in linear RGB; 1, 1, 1 is neutral."
        table.refuse(np.asarray(~lights[:, at].any(axis=1)), None, f"{names} are all zero", remedy)
        cause = f"the sum of {names} is not positive"
        table.refuse(~has_positive_sum(lights[:, at]), None, cause, remedy)
    return lights if lights.shape[1] == 2 else lights[:, 0]


def write_lights(ids: Sequence[str] | Array, lights: Array, others: Mapping[str, Array]) -> str:
    """CSV from which the reader gets the same numbers back."""
    names = columns_of(lights)
    channels = lights.reshape(len(ids), len(names)).T.tolist()
    columns: list[list[Value]] = [list(ids), *channels, *(c.tolist() for c in others.values())]
    return write_table(["image", *names, *others], zip(*columns, strict=True), "csv")
