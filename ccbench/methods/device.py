"""Where networks run. Nothing here imports PyTorch unless a network needs it, or a GPU is named."""

import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ccbench.errors import UserError

# Only PyTorch's own allocator raises OutOfMemoryError. A GPU that others have filled fails sooner,
# in the driver, cuBLAS or cuDNN.
_FULL = re.compile(r"CUDA (driver )?error: out of memory|CU(BLAS|DNN)_STATUS_\w*ALLOC\w*_FAILED")


def check_device(name: str) -> None:
    """Refuse a name that is no device's, and a GPU that is not here."""
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d{0,2}))?", name):
        raise UserError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")
    if name.startswith("cuda") and int(name.partition(":")[2] or 0) >= (count := _gpus()):
        raise UserError(
            f"The device {name} is not here: PyTorch sees {count} CUDA devices. "
            "Use --device cpu, or install a CUDA build of PyTorch."
        )


def resolve_device(name: str = "auto") -> str:
    """PyTorch's name for a device that exists. `auto` is CUDA where there is one, else the CPU."""
    check_device(name)
    if name == "auto":
        return "cuda" if _gpus() else "cpu"
    return name


def _gpus() -> int:
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def full_precision() -> AbstractContextManager[None]:
    """By default cuDNN convolves with ten bits, which can move a light by 0.08 degrees."""
    cuda = sys.modules.get("torch.cuda")
    if not getattr(cuda, "is_initialized", bool)():  # Another thread may be importing it.
        return nullcontext()
    from torch.backends import cudnn

    return cudnn.flags(enabled=True, allow_tf32=False)


@contextmanager
def device_memory() -> Iterator[None]:
    """Turn a GPU's running out of memory into a refusal, and free what can be freed."""
    try:
        yield
    except RuntimeError as error:
        torch = sys.modules.get("torch")
        if not (torch and (isinstance(error, torch.OutOfMemoryError) or _FULL.search(str(error)))):
            raise
        traceback.clear_frames(error.__traceback__)  # Their variables hold the failed tensors.
        torch.cuda.empty_cache()
        raise UserError(
            "The GPU ran out of memory. Stop other work on it, train with a smaller --batch-size, "
            "or use --device cpu."
        ) from error
