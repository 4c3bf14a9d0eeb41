"""FC4 on SqueezeNet 1.1: Hu, Wang and Lin, "Fully convolutional color constancy with
confidence-weighted pooling", CVPR 2017.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate
from ccbench.estimators.network import (
    TINY,
    LightNetwork,
    NetworkEstimator,
    Output,
    exposed,
    recolored,
)
from ccbench.imaging.image import Image

DROPOUT = 0.5
GAMMA = 2.2
# Brightness and two opponent colours, each of about unit spread in a gamma-encoded image.
OPPONENT_AXES = ((2.0, 2.0, 2.0), (12.0, 0.0, -12.0), (-12.0, 24.0, -12.0))
OPPONENT_CENTRE = (0.4, 0.4, 0.4)


class Fire(nn.Module):
    """SqueezeNet's block, with torchvision's names for its layers."""

    def __init__(self, inputs: int, squeezed: int, expanded: int) -> None:
        super().__init__()
        self.squeeze = nn.Conv2d(inputs, squeezed, 1)
        self.expand1x1 = nn.Conv2d(squeezed, expanded, 1)
        self.expand3x3 = nn.Conv2d(squeezed, expanded, 3, padding=1)

    def forward(self, planes: Tensor) -> Tensor:
        planes = self.squeeze(planes).relu_()
        return torch.cat([self.expand1x1(planes), self.expand3x3(planes)], 1).relu_()


def _squeezenet() -> nn.Sequential:
    """All but the last block. The first ReLU follows its pooling, where it costs a quarter."""
    return nn.Sequential(
        nn.Conv2d(3, 64, 3, stride=2),
        nn.MaxPool2d(3, 2, ceil_mode=True),
        nn.ReLU(),
        Fire(64, 16, 64),
        Fire(128, 16, 64),
        nn.MaxPool2d(3, 2, ceil_mode=True),
        Fire(128, 32, 128),
        Fire(256, 32, 128),
        nn.MaxPool2d(3, 2, ceil_mode=True),
        Fire(256, 48, 192),
        Fire(384, 48, 192),
        Fire(384, 64, 256),
    )


class FC4Network(LightNetwork):
    """Local lights with a confidence each, pooled into one, and a score for single-shot use.

    `centre` and `axes` are a fixed change of colour coordinates ahead of the first convolution.
    It adds no power to the network, but lets it learn colour sooner.
    """

    centre: Tensor
    axes: Tensor

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.register_buffer("centre", torch.tensor(OPPONENT_CENTRE))
        self.register_buffer("axes", torch.tensor(OPPONENT_AXES))
        self.features = _squeezenet()
        # Up to 64 x 64, the outer taps of the published 6 x 6 kernel only ever meet padding.
        reach = 2 if size <= 64 else 3
        self.head = nn.Conv2d(512, 64, 2 * reach, padding=reach)
        self.local = nn.Conv2d(64, 4, 1)
        self.score = nn.Conv2d(64, 1, 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def initialise(self) -> None:
        """Weights from which training without ImageNet starts well: every local light is grey."""
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                nn.init.kaiming_normal_(layer.weight, a=0.5)
                nn.init.constant_(layer.bias, 1.0 if layer is self.local else 0.0)
        nn.init.normal_(self.local.weight, std=0.01)

    def trunk(self, planes: Tensor) -> Tensor:
        """All that comes before the dropout."""
        encoded = (exposed(planes).clamp(min=1e-9).log() / GAMMA).exp()
        features = self.features(recolored(encoded - self.centre[:, None, None], self.axes))
        return self.head(functional.max_pool2d(features, 2, 1)).relu_()

    def forward(self, planes: Tensor) -> Output:
        return self.answer(functional.dropout(self.trunk(planes), DROPOUT, self.training))

    def answer(self, features: Tensor) -> Output:
        with torch.autocast(features.device.type, enabled=False):
            features = features.float()
            light, confidence = pool(self.local(features))
            return Output(light, self.score(features).mean((1, 2, 3)), confidence)


def pool(local: Tensor) -> tuple[Tensor, Tensor]:
    """From ... x 4 x h x w (a light and its confidence) to ... x 3 lights and the confidences."""
    local = local.relu() + TINY
    colors, confidence = local[..., :3, :, :], local[..., 3:, :, :]
    weights = confidence * colors.square().sum(-3, keepdim=True).rsqrt()
    return functional.normalize((colors * weights).sum((-2, -1)), dim=-1), confidence.squeeze(-3)


class FC4(NetworkEstimator):
    architecture = FC4Network
    map_name = "confidence"
    network: FC4Network

    @torch.inference_mode()
    def sample(self, images: Sequence[Image], passes: int) -> list[tuple[Estimate, Array]]:
        """Each image's estimate, and passes x 3 lights with dropout left on.

        The trunk runs once. Every image meets the same masks, so that its lights do not depend
        on the rest of its batch.
        """
        samples: list[tuple[Estimate, Array]] = []
        for planes in self._batches(images):
            features = self.network.trunk(planes)
            masks = _masks(passes, features)
            lights = (pool(self.network.local(one * masks))[0].cpu().numpy() for one in features)
            estimates = self._estimates(self.network.answer(features))
            samples += zip(estimates, map(self.framing.restored, lights), strict=True)
        return samples


def _masks(passes: int, features: Tensor) -> Tensor:
    """Dropout's factors for each pass. One random bit a feature is much the cheapest source."""
    channels, height, width = features.shape[1:]
    octets = np.random.default_rng(0).bytes(passes * height * width * channels // 8)
    bits = np.unpackbits(np.frombuffer(octets, np.uint8)).reshape(passes, height, width, channels)
    return torch.from_numpy(bits).to(features).mul_(1 / (1 - DROPOUT)).permute(0, 3, 1, 2)
