"""Where networks run. Nothing here imports PyTorch unless a network needs it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ccbench.errors import UserError


def check_device(name: str) -> None:
    """Refuse a name that is no device's."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d{1,3})?", name):
        raise UserError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")


def resolve_device(name: str = "auto") -> str:
    """PyTorch's name for a device that exists. `auto` is CUDA where there is one, else the CPU."""
    check_device(name)
    if name == "cpu":
        return name
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name == "auto":
        return "cuda" if count else "cpu"
    if int(name.partition(":")[2] or 0) >= count:
        raise UserError(
            f"The device {name} is not here: PyTorch sees {count} CUDA devices. "
            "Use --device cpu, or install a CUDA build of PyTorch."
        )
    return name


@contextmanager
def device_memory() -> Iterator[None]:
    """Turn a GPU's running out of memory into a refusal, and free what can be freed."""
    try:
        yield
    except RuntimeError as error:
        torch = sys.modules.get("torch")
        if torch is None or not isinstance(error, torch.OutOfMemoryError):
            raise
        torch.cuda.empty_cache()
        raise UserError(
            "The GPU ran out of memory. Stop other work on it, or use --device cpu."
        ) from error
