"""What a training run has reached, and its checkpoint: safetensors, so without pickle."""

import copy
import hashlib
import logging
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Generic

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ccbench.estimators.tensors import Network

logger = logging.getLogger(__name__)

Weights = dict[str, Tensor]


def fingerprint(settings: str, module: nn.Module, batch: Iterable[Tensor]) -> str:
    """Tells one run from another by its settings, its starting weights and its first batch."""
    digest = hashlib.sha256(settings.encode())
    for tensor in (*module.state_dict().values(), *batch):
        digest.update(tensor.detach().float().cpu().numpy().tobytes())
    return digest.hexdigest()


class Progress(Generic[Network]):
    """The weights, the best so far, and the optimiser, after `step` steps."""

    def __init__(self, module: Network, optimizer: torch.optim.Optimizer) -> None:
        self.module = module
        self.optimizer = optimizer
        self.best: Weights = {}
        self.best_score = math.inf
        self.step = 0

    def result(self) -> Weights:
        return self.best or self.module.state_dict()

    def offer(self, score: float) -> None:
        """Keep the weights if this score of them is the lowest yet."""
        if score < self.best_score:
            self.best_score = score
            self.best = copy.deepcopy(self.module.state_dict())

    def save(self, path: Path, identity: str) -> None:
        """Replace the checkpoint in one move, so that a kill leaves the old one or the new."""
        parts = {"module": self.module.state_dict(), "best": self.best}
        parts |= {str(index): part for index, part in self.optimizer.state_dict()["state"].items()}
        tensors = {
            f"{prefix}/{name}": tensor.cpu().clone(memory_format=torch.contiguous_format)
            for prefix, part in parts.items()
            for name, tensor in part.items()
        }
        facts = {"identity": identity, "step": str(self.step), "best": repr(self.best_score)}
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        save_file(tensors, partial, facts)
        partial.replace(path)

    def restore(self, path: Path, identity: str) -> bool:
        """Continue from the checkpoint, if there is one and it comes from this same run."""
        if not path.exists():
            return False
        parts: dict[str, Weights] = {}
        try:
            with safe_open(path, "pt") as file:
                facts = file.metadata() or {}
                for key in file.keys():  # noqa: SIM118 (the file is no mapping)
                    prefix, name = key.split("/", 1)
                    parts.setdefault(prefix, {})[name] = file.get_tensor(key).clone()
        except SafetensorError:
            facts = {}
        if facts.get("identity") != identity:
            logger.warning("%s is damaged or from other data or settings: starting anew.", path)
            return False
        self.module.load_state_dict(parts.pop("module"))
        self.best, self.best_score = parts.pop("best", {}), float(facts["best"])
        self.step = int(facts["step"])
        self._restore_optimizer({int(index): part for index, part in parts.items()})
        return True

    def _restore_optimizer(self, moments: dict[int, Weights]) -> None:
        """Fused Adam pairs values by their place in memory, so each takes its weight's layout."""
        parameters = self.optimizer.param_groups[0]["params"]
        for index, part in moments.items():
            for name in part.keys() - {"step"}:
                part[name] = torch.empty_like(parameters[index]).copy_(part[name])
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
