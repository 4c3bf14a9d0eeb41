"""The schedules of FC4 and Convolutional Mean: the paper's, and those that suit a laptop."""

import math
from dataclasses import dataclass, replace

from ccbench.training.augment import Crops
from ccbench.training.loop import Plan, constant
from ccbench.training.options import Options
from ccbench.training.samples import Augmentation


@dataclass(frozen=True)
class Preset:
    """How one network is trained.

    Attributes:
        last_layer: the steps of single-shot fine-tuning, as a share of the main ones.
        second_network: the same for the dual-shot network.
        fewest_steps, most_steps: bounds on what `epochs` comes to, for small and large data sets.
    """

    size: int
    epochs: int
    learning_rate: float
    augmentation: Augmentation
    last_layer: float = 0.2
    second_network: float = 0.5
    batch_size: int = 16
    fewest_steps: int = 1
    most_steps: int = 10**9


_PUBLISHED = Augmentation(Crops(smallest=0.1), "bilinear")
_BROAD = Augmentation(Crops(smallest=0.5, degrees=20), relit=0.4, jitter=0.03)
_NARROW = Augmentation(Crops(smallest=0.6, degrees=15), relit=0.25, jitter=0.015)

PAPER = {
    "fc4": Preset(512, 1000, 3e-4, _PUBLISHED, last_layer=0.5, second_network=1),
    "conv-mean": Preset(200, 1000, 5e-3, _PUBLISHED, last_layer=0.5, second_network=1),
}
FROM_SCRATCH = {
    "fc4": Preset(64, 100, 6e-4, _BROAD, fewest_steps=2000, most_steps=20_000),
    "conv-mean": Preset(64, 100, 1e-2, _BROAD, fewest_steps=3000, most_steps=20_000),
}
ADAPTING = {
    "fc4": Preset(64, 30, 2e-4, _NARROW, fewest_steps=200, most_steps=5000),
    "conv-mean": Preset(64, 60, 3e-3, _NARROW, fewest_steps=400, most_steps=5000),
}


def preset_of(name: str, options: Options, adapting: bool) -> Preset:
    """The preset for an estimator, with the user's settings over it. A new one gets FC4's."""
    presets = PAPER if options.paper else ADAPTING if adapting else FROM_SCRATCH
    preset = presets.get(name.removesuffix("-ss"), presets["fc4"])
    return replace(
        preset,
        size=options.size or preset.size,
        batch_size=options.batch_size or preset.batch_size,
        learning_rate=options.learning_rate or preset.learning_rate,
    )


def plan_of(name: str, preset: Preset, options: Options, images: int) -> Plan:
    """The paper's plain Adam, or AdamW on a cosine."""
    epoch = math.ceil(images / preset.batch_size)
    steps = min(max(preset.epochs * epoch, preset.fewest_steps), preset.most_steps)
    steps = options.step_count(images, preset.batch_size, steps)
    if not options.paper:
        return Plan(name, steps, preset.learning_rate, weight_decay=0.02, clip=5.0)
    return Plan(
        name, steps, preset.learning_rate, 5e-5, constant, decoupled=False, select_every=epoch
    )
