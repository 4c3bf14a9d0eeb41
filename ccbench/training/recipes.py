"""What a recipe is given. A recipe is a function from a `Job` to a trained estimator."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ccbench.methods.device import resolve_device
from ccbench.methods.model_file import Model
from ccbench.training.examples import Examples
from ccbench.training.options import Options

if TYPE_CHECKING:
    from ccbench.training.loop import Run


@dataclass(frozen=True, eq=False)
class Job:
    """One fit. For a network, PyTorch's own generator has been seeded.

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
    def photo_parts(self) -> tuple[list[Path], list[Path]]:
        """The photos to fit on, and the share that is held out, evenly spread among them."""
        parts: tuple[list[Path], list[Path]] = ([], [])
        share = self.options.holdout
        for number, photo in enumerate(self.photos):
            parts[int((number + 1) * share) > int(number * share)].append(photo)
        return parts

    @property
    def run(self) -> "Run":
        """For `loop.fit`. A recipe that never asks for it spares the import of PyTorch."""
        import torch

        from ccbench.training.loop import Run

        device = torch.device(resolve_device(self.options.device))
        return Run(self.options.seed, device, self.checkpoints)
