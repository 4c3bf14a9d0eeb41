"""What a user may set for training. `None` leaves the choice to the estimator's recipe."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_args

from ccbench.errors import UserError
from ccbench.imaging.image import Domain

PAPER_RUNS = 3
_LIMITS = {
    "seed": (0, 2**31),
    "runs": (1, 100),
    "epochs": (1, 10**6),
    "steps": (1, 10**9),
    "batch_size": (2, 4096),
    "learning_rate": (1e-9, 1),
    "size": (16, 1024),
    "holdout": (0, 0.5),
    "l1_weight": (0, 1e6),
    "correlation_weight": (0, 1e6),
    "width": (1, 128),
    "depth": (2, 9),
    "tv_weight": (0, 1e3),
    "label_noise": (0, 1),
}


@dataclass(frozen=True)
class Options:
    """The keywords of `train` and `evaluate`, and the options of their commands.

    Attributes:
        paper: the published sizes, schedule and number of runs.
        runs: how many times to train, with seeds from `seed` upwards.
        size: the side of the square that a network sees.
        start: `--from`: a model file to go on from, a folder that holds ESTIMATOR.safetensors,
            or an estimator's name for its shipped weights.
        from_scratch: do not go on from the shipped weights.
        imagenet: a SqueezeNet 1.1 state dict for FC4's trunk.
        domain: the kind of image that the model is for.
        holdout: the share of the rows that is kept from fitting, to calibrate on.
        l1_weight, correlation_weight: of the single- and dual-shot losses' terms.
        width, depth: of a pixel-wise U-Net: its first level's channels, and its levels.
        tv_weight, label_noise, filtered: the three techniques of `pwcc-v1` and `pwcc-v2`.
    """

    seed: int = 0
    device: str = "auto"
    paper: bool = False
    runs: int | None = None
    epochs: int | None = None
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    size: int | None = None
    start: str | Path | None = None
    from_scratch: bool = False
    imagenet: str | Path | None = None
    domain: Domain = "raw"
    holdout: float = 0.2
    l1_weight: float | None = None
    correlation_weight: float | None = None
    width: int | None = None
    depth: int | None = None
    tv_weight: float | None = None
    label_noise: float | None = None
    filtered: str | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise UserError(f"{flag(name)} is {value}. Give a number from {low} to {high}.")
        if self.domain not in get_args(Domain):
            raise UserError(f"--domain is {self.domain!r}. Give raw or photo.")
        for rivals in (("epochs", "steps"), ("start", "from_scratch"), ("start", "imagenet")):
            if all(getattr(self, name) for name in rivals):
                raise UserError(f"{' and '.join(map(flag, rivals))} conflict. Give one of them.")

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + (self.runs or (PAPER_RUNS if self.paper else 1)))

    def step_count(self, images: int, batch_size: int, default: int) -> int:
        """The steps that the user asked for, as steps or as epochs."""
        asked = self.epochs * math.ceil(images / batch_size) if self.epochs else self.steps
        return asked or default

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def words(self) -> list[str]:
        """As on a command line, with files by name alone so that no card shows a private path."""
        words = []
        for name, value in self.given().items():
            shown = Path(str(value)).name if name in ("start", "imagenet") else str(value)
            words += [flag(name)] if value is True else [flag(name), shown]
        return words


def flag(name: str) -> str:
    """An option as the command line spells it."""
    return "--from" if name == "start" else "--" + name.replace("_", "-")
