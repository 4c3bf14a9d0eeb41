"""What the registry says of an estimator: how it runs, and how it learns."""

from dataclasses import dataclass

ANY = ("aleatoric", "epistemic")
"""The kinds of uncertainty that any estimator of one light can have."""


@dataclass(frozen=True)
class Recipe:
    """One estimator's way of learning.

    Attributes:
        target: `module:function` under `ccbench.training`, from a `Job` to a storable estimator.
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


@dataclass(frozen=True)
class Entry:
    """One estimator.

    Attributes:
        target: `module:name` under `ccbench`, of a `Storable` class if it has a recipe, else of
            the estimator itself; for a cascade, of its `Rule`.
        kinds: the kinds of uncertainty that it can be paired with.
        recipe: gives it `train` and `evaluate`.
        domains: what its shipped form was made for.
        network: whether it runs on PyTorch, and has `to(device)`.
        own_uncertainty: whether it states a calibrated uncertainty with no kind named.
        stages: for a cascade, the estimators that it runs, in order.
    """

    target: str
    summary: str
    kinds: tuple[str, ...] = ANY
    recipe: Recipe | None = None
    domains: tuple[str, ...] = ("raw",)
    network: bool = False
    pixelwise: bool = False
    own_uncertainty: bool = False
    stages: tuple[str, ...] = ()

    @property
    def learnt(self) -> bool:
        return bool(self.recipe or self.stages)

    @property
    def options(self) -> tuple[str, ...]:
        """The training options that it heeds."""
        return self.recipe.options if self.recipe else ()
