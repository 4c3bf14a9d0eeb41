"""`chroma-density` as one ONNX file, which runs without PyTorch or ccbench."""

import io
import math
import os
import warnings
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn

from ccbench import __version__
from ccbench.color.spaces import D65
from ccbench.errors import UserError
from ccbench.estimators.chroma_density.cameras import USUAL_WHITE, Acquaintance
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.estimators.chroma_density.network import SIZE
from ccbench.extras import needing_extra
from ccbench.files import replacing
from ccbench.methods.load import load_method

EXPORTABLE = "chroma-density"
_OUTPUTS = ("light", "uncertainty", "radius90")
_OPSET = 18
_SAME_WHITE = 5e-4


def export(
    output: str | os.PathLike[str],
    model: str | os.PathLike[str] = EXPORTABLE,
    domain: str | None = None,
) -> str:
    """Write the shipped `chroma-density`, or a model file of it, and return its domain.

    `domain` is "raw" or "photo". A model file has its own, and the shipped default is "raw".
    """
    path = Path(output).expanduser()
    if path.suffix.lower() != ".onnx":
        raise UserError(f"{path}: the model is written as ONNX. Name a .onnx file.")
    with needing_extra("onnx", "Exporting"):
        import onnx
    estimator = _estimator(model, domain)
    graph = onnx.load_model_from_string(_traced(estimator))
    graph.graph.output[0].type.tensor_type.shape.dim[1].dim_value = 3  # The tracer loses this.
    facts = {"estimator": EXPORTABLE, "domain": estimator.network.domain, "ccbench": __version__}
    onnx.helper.set_model_props(graph, facts)
    with replacing(path) as partial:
        partial.write_bytes(graph.SerializeToString())
    return estimator.network.domain


def _estimator(source: str | os.PathLike[str], domain: str | None) -> ChromaDensity:
    method = load_method(source, "cpu")
    if method.base != EXPORTABLE:
        raise UserError(
            f"{source}: only {EXPORTABLE} can be exported, and this is {method.base}. "
            f"Name {EXPORTABLE}, or a file from `ccbench train {EXPORTABLE}`."
        )
    estimators = [cast(ChromaDensity, each.plain) for each in method.variants.values()]
    by_domain: dict[str, ChromaDensity] = {each.network.domain: each for each in estimators}
    if domain is not None and domain not in by_domain:
        raise UserError(
            f"{source} has no model for the domain {domain!r}. "
            f"Give --domain {' or '.join(by_domain)}."
        )
    return estimators[0] if domain is None else by_domain[domain]


class _Whole(nn.Module):
    """All that `ChromaDensity` does with an image, its camera included, as tensors alone."""

    def __init__(self, estimator: ChromaDensity) -> None:
        super().__init__()
        self.network, self.estimator = estimator.network, estimator

    def forward(self, thumbnails: Tensor, matrices: Tensor | None = None) -> tuple[Tensor, ...]:
        for axis in (1, 2):
            centres = (2 * torch.arange(SIZE) + 1) * thumbnails.shape[axis] // (2 * SIZE)
            thumbnails = thumbnails.index_select(axis, centres)
        if matrices is None:
            whites = torch.ones_like(thumbnails[:, 0, 0])
            acquaintance = torch.full_like(whites[:, 0], int(Acquaintance.MATRIX)).long()
        else:
            whites, acquaintance = self._cameras(matrices)
        planes = thumbnails.permute(0, 3, 1, 2)
        return self.estimator.answers(planes, whites, acquaintance)[: len(_OUTPUTS)]

    def _cameras(self, matrices: Tensor) -> tuple[Tensor, Tensor]:
        """As `Cameras.white`, where a matrix of zeros stands for none."""
        cameras, constant = self.estimator.cameras, matrices.new_tensor
        daylight = (matrices * constant(D65)).sum(2)
        given = daylight.amin(1, keepdim=True) > 0
        stated = torch.where(given, daylight / daylight[:, 1:2], 0.0)
        whites = torch.where(given, stated, constant(USUAL_WHITE))
        acquaintance = torch.where(given, int(Acquaintance.MATRIX), int(Acquaintance.NO_MATRIX))
        if not len(cameras.stated):
            return whites, acquaintance[:, 0]
        same = (stated[:, None] - constant(cameras.stated)).abs().amax(2) < _SAME_WHITE
        found, first = same.float().max(1, keepdim=True)
        whites = torch.where(found > 0, constant(cameras.fitted)[first[:, 0]], whites)
        return whites, torch.where(found > 0, int(Acquaintance.TRAINED_ON), acquaintance)[:, 0]


def _traced(estimator: ChromaDensity) -> bytes:
    """With a free batch size and a free size of thumbnail.

    The tracer is deprecated. Its successor takes 13 times as long, needs onnxscript, fails on a
    clamp between an integer and a float, and writes this machine's paths into the file.
    """
    inputs = {"thumbnails": torch.ones(2, 70, 90, 3)}
    if estimator.network.domain == "raw":
        inputs["matrices"] = torch.ones(2, 3, 3)
    axes = {name: {0: "images"} for name in (*inputs, *_OUTPUTS)}
    axes["thumbnails"] |= {1: "height", 2: "width"}
    file: Any = io.BytesIO()
    torch.onnx.register_custom_op_symbolic("aten::rad2deg", _degrees, _OPSET)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Whole(estimator).eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=list(_OUTPUTS),
            opset_version=_OPSET,
            dynamic_axes=axes,
            dynamo=False,
        )
    return bytes(file.getvalue())


def _degrees(graph: Any, radians: Any) -> Any:
    return graph.op("Mul", radians, graph.op("Constant", value_t=torch.tensor(math.degrees(1))))
