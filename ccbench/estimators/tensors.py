"""What every network does with tensors: planes, colour matrices, layers and stored weights."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ccbench.color.arrays import Array
from ccbench.estimators.base import State
from ccbench.imaging.image import Image

Network = TypeVar("Network", bound=nn.Module)


def chunks(images: Sequence[Image], count: int) -> Iterator[Sequence[Image]]:
    """This many images at a time, and at least one."""
    count = max(1, count)
    return (images[start : start + count] for start in range(0, len(images), count))


def planes_of(pixels: Iterable[Array]) -> Tensor:
    """N x 3 x H x W, from H x W x 3 arrays of one size."""
    return torch.from_numpy(np.stack(list(pixels))).permute(0, 3, 1, 2).contiguous()


def usable(planes: Tensor) -> Tensor:
    """N x 1 x H x W: 1 where a pixel is not masked."""
    return (planes.amax(1, keepdim=True) > 0).float()


def times(planes: Tensor, matrices: Tensor) -> Tensor:
    """N x 3 x H x W planes through one colour matrix, or one each, from any device."""
    return (matrices.to(planes.device) @ planes.flatten(2)).view(planes.shape)


def convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def weights_of(network: nn.Module) -> dict[str, Array]:
    """A network's weights and buffers, as the arrays of a `State`."""
    return {name: each.cpu().numpy() for name, each in network.state_dict().items()}


def with_weights(network: Network, state: State) -> Network:
    """The network, ready to estimate, with the weights that a state holds."""
    network.load_state_dict({key: torch.tensor(state.arrays[key]) for key in network.state_dict()})
    return network.eval()
