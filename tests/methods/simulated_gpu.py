"""A GPU for machines without one: real numbers on the CPU, under CUDA's rules about devices.

It finds tensors that were left behind, and code that fails in bfloat16. It cannot tell what a
real GPU's kernels compute, nor how fast.
"""

from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from ccbench.methods import device

CUDA = torch.device("cuda", 0)
ACROSS_DEVICES = {"copy_", "new_tensor", "view_as", "expand_as", "__set__"}
ACROSS_DEVICES |= {"_has_compatible_shallow_copy_type"}
INDEXING = {"__getitem__", "__setitem__"}


def on_gpu(tensor):
    """The mark is on the storage, so that every view has it."""
    return hasattr(tensor.untyped_storage(), "on_gpu")


def placed(result):
    for tensor in tensors_in(result):
        tensor.untyped_storage().on_gpu = True
    return result


def tensors_in(values):
    return [each for each in tree_leaves(values) if isinstance(each, Tensor)]


def is_gpu(place):
    return on_gpu(place) if isinstance(place, Tensor) else torch.device(place).type == "cuda"


def moved(tensor, *args, **kwargs):
    """As `Tensor.to`."""
    place = kwargs.pop("device", None)
    if args and isinstance(args[0], Tensor):
        place, args = args[0], (args[0].dtype, *args[1:])
    elif args and not isinstance(args[0], torch.dtype | None):
        place, args = args[0], ("cpu", *args[1:])
    there = on_gpu(tensor) if place is None else is_gpu(place)
    result = tensor.to(*args, **kwargs)
    result = result if there == on_gpu(tensor) else result.clone()
    return placed(result) if there else result


class Rules(TorchFunctionMode):
    """`convolutions` has whether each one ran on the GPU, and its precision."""

    def __init__(self):
        super().__init__()
        self.convolutions = set()

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = func.__name__, dict(kwargs or {})
        if func == Tensor.device.__get__ and on_gpu(args[0]):
            return CUDA
        if name in ("to", "cpu"):
            return moved(*args, **kwargs) if name == "to" else moved(args[0], "cpu")
        given = tensors_in((args, kwargs))
        there = any(map(on_gpu, given))
        if name in ACROSS_DEVICES or name in INDEXING:
            assert on_gpu(args[0]) or not (there and name in INDEXING), "a GPU's index on the CPU"
            there = on_gpu(args[0])
        elif there:
            assert name not in ("numpy", "__array__"), "NumPy cannot read a GPU's memory"
            assert all(on_gpu(each) or not each.ndim for each in given), f"{name} on two devices"
        if kwargs.get("device") is not None:
            there, kwargs["device"] = is_gpu(kwargs["device"]), "cpu"
        assert not (there and kwargs.get("generator")), f"{name} with the CPU's generator"
        result = func(*args, **kwargs)
        if name == "conv2d":
            rounded = there and result.dtype == torch.float32 and torch.backends.cudnn.allow_tf32
            self.convolutions.add((there, "tf32" if rounded else result.dtype))
        return placed(result) if there else result


@contextmanager
def simulated_gpu():
    autocast = torch.autocast
    with (
        patch.object(device, "_gpus", lambda: 1),
        patch.object(
            torch, "autocast", lambda _, *args, **kwargs: autocast("cpu", *args, **kwargs)
        ),
        patch.object(torch.cuda, "is_initialized", lambda: True),
        patch.object(torch.cuda, "manual_seed", lambda _: None),
        patch.object(torch.cuda, "device", nullcontext),
        patch.object(torch.cuda, "is_bf16_supported", lambda **_: True),
        patch.object(torch.cuda, "get_rng_state", lambda _: None),
        patch.object(torch.cuda, "set_rng_state", lambda *_: None),
        Rules() as rules,
    ):
        yield rules
