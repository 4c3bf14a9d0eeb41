"""How each trainable estimator is fitted. A line here gives it `train` and `evaluate`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ccbench.methods.device import resolve_device
from ccbench.methods.model_file import Model
from ccbench.training.examples import Examples
from ccbench.training.options import Options

if TYPE_CHECKING:
    from ccbench.training.loop import Run

LOOP = ("epochs", "steps", "batch_size", "learning_rate")
LOSS = ("l1_weight", "correlation_weight")
NETWORK = (*LOOP, "size", "start")


@dataclass(frozen=True, eq=False)
class Job:
    """What a recipe is given. For a network, PyTorch's own generator has been seeded.

    Attributes:
        name: the estimator's, in the registry.
        examples: the rows to fit on.
        held_out: rows of other scenes, perhaps none. They are there for an estimator that
            calibrates an uncertainty of its own; nothing else may be fitted or chosen on them.
        start: the model to go on from: the user's, or the shipped one.
        photos: the files in the user's unlabelled folders.
    """

    name: str
    examples: Examples
    held_out: Examples
    options: Options
    start: Model | None = None
    photos: tuple[Path, ...] = ()
    checkpoints: Path | None = None

    @property
    def run(self) -> "Run":
        """For `loop.fit`. A recipe that never asks for it spares the import of PyTorch."""
        import torch

        from ccbench.training.loop import Run

        device = torch.device(resolve_device(self.options.device))
        return Run(self.options.seed, device, self.checkpoints)


@dataclass(frozen=True)
class Recipe:
    """One estimator's way of learning.

    Attributes:
        target: `module:function` under `ccbench`, from a `Job` to a storable estimator.
        options: those that it heeds, beyond the seed, device, runs, holdout and `paper`.
            With "start" among them, it goes on from the shipped weights unless told otherwise.
        cross_fit: fitting is so cheap that every row is held out in turn, and then all are used.
        converts: its examples come in one reference camera's RGB, as all its later input will.
        photos: it takes folders of finished photos with no labels.
        unsupervised: it never sees a label, so every labelled row serves to calibrate.
        builds_on: an estimator that it contains, whose model can also be its start.
    """

    target: str
    options: tuple[str, ...] = ()
    cross_fit: bool = False
    converts: bool = True
    photos: bool = False
    unsupervised: bool = False
    builds_on: str | None = None


_ON_FEATURES = Recipe("training.on_features:fit_on_features", cross_fit=True)
_CONV_MEAN = Recipe("training.networks:fit_network", (*NETWORK, *LOSS))
_FC4 = Recipe("training.networks:fit_network", (*NETWORK, *LOSS, "imagenet"))
_U_NET = Recipe(
    "training.mixed.pwcc:fit_pwcc",
    (*NETWORK, "width", "depth", "tv_weight", "label_noise", "filtered"),
    converts=False,
)

RECIPES: dict[str, Recipe] = {
    "chroma-density": Recipe(
        "training.density.recipe:fit_density",
        (*LOOP, "start", "domain"),
        converts=False,
        photos=True,
    ),
    "cheng": _ON_FEATURES,
    "corrected-moments": _ON_FEATURES,
    "corrected-moments-ss": Recipe(
        "training.moments_ss:fit_moments_ss", (*LOOP, *LOSS), cross_fit=True
    ),
    "lms-committee": _ON_FEATURES,
    "conv-mean": _CONV_MEAN,
    "conv-mean-ss": _CONV_MEAN,
    "fc4": _FC4,
    "fc4-ss": _FC4,
    "quasi-unsupervised": Recipe(
        "training.quasi_unsupervised:fit_quasi_unsupervised",
        NETWORK,
        converts=False,
        photos=True,
        unsupervised=True,
    ),
    "local-density": Recipe(
        "training.mixed.local:fit_local_density",
        (*LOOP, "start", "domain"),
        converts=False,
        photos=True,
        builds_on="chroma-density",
    ),
    "lsmi-unet": _U_NET,
    "pwcc-v1": _U_NET,
    "pwcc-v2": _U_NET,
}
