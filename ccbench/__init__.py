"""Score colour constancy methods, estimate the light of an image, and correct photos."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ccbench.errors import UserError

if TYPE_CHECKING:
    from ccbench.pipeline.correct import correct
    from ccbench.pipeline.estimate import estimate
    from ccbench.pipeline.predict import predict
    from ccbench.scoring.score import score
    from ccbench.training.evaluate import evaluate
    from ccbench.training.train import train

__version__ = "0.2.0"
__all__ = ["UserError", "correct", "estimate", "evaluate", "predict", "score", "train"]

_VERBS = {
    "correct": "pipeline",
    "estimate": "pipeline",
    "evaluate": "training",
    "predict": "pipeline",
    "score": "scoring",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    """Import a verb on first use, so that scoring never pays for torch."""
    if name not in _VERBS:
        raise AttributeError(f"module 'ccbench' has no attribute {name!r}")
    return getattr(import_module(f"ccbench.{_VERBS[name]}.{name}"), name)
