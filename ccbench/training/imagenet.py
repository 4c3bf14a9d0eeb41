"""Starting FC4's trunk from torchvision's SqueezeNet 1.1."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ccbench.errors import UserError

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SPREAD = (0.229, 0.224, 0.225)
_REMEDY = "Give the state dict of torchvision's squeezenet1_1, as .pth or .safetensors."


def load_imagenet(network: nn.Module, path: Path) -> None:
    """Copy in the weights of every block that FC4 keeps, and the input scaling that they expect."""
    given = _read(path)
    weights = network.state_dict()
    for name in (name for name in weights if name.startswith("features.")):
        tensor = given.get(name)
        if not isinstance(tensor, Tensor) or tensor.shape != weights[name].shape:
            raise UserError(
                f"{path}: it has no {name} of shape {list(weights[name].shape)}. {_REMEDY}"
            )
        weights[name] = tensor
    weights["centre"] = torch.tensor(IMAGENET_MEAN)
    weights["axes"] = torch.diag(1 / torch.tensor(IMAGENET_SPREAD))
    network.load_state_dict(weights)


def _read(path: Path) -> Mapping[str, object]:
    """PyTorch's `weights_only` reader builds tensors and plain containers, and runs no code."""
    if not path.is_file():
        raise UserError(f"{path}: there is no such file. {_REMEDY}")
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return dict(torch.load(path, "cpu", weights_only=True))
    except Exception as error:
        raise UserError(f"{path}: this is not a file of tensors alone. {_REMEDY}") from error
