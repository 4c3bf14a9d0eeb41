"""What the text that names a method stands for: an estimator, a model file or the user's code."""

import os
from pathlib import Path
from typing import Any

from ccbench.data import hub
from ccbench.methods.own import from_file
from ccbench.methods.registry import ESTIMATORS, KINDS


def split_name(text: str) -> tuple[str, str | None]:
    """`ESTIMATOR+KIND` as its two parts. A plus sign within a path stays in the path."""
    estimator, plus, kind = text.rpartition("+")
    if plus and (kind in KINDS or estimator in ESTIMATORS) and not os.path.lexists(text):
        return estimator, kind
    return text, None


def text_of(method: object) -> str:
    """A method's name or path, less its kind. An object has none."""
    return split_name(os.fspath(method))[0] if isinstance(method, str | os.PathLike) else ""


def is_code(text: str) -> bool:
    return text.endswith(".py") or text.rpartition(":")[0].endswith(".py")


def code_named(text: str) -> tuple[Any, str]:
    """Run the file of `file.py:name`, and give that object and its name."""
    file, _, name = (f"{text}:" if text.endswith(".py") else text).rpartition(":")
    return from_file(Path(file).expanduser(), name), name


def own_code(method: Any) -> Any:
    """The user's function, class or object; None for a built-in or a model file."""
    if not isinstance(method, str | os.PathLike):
        return method
    return code_named(text_of(method))[0] if is_code(text_of(method)) else None


def is_model_file(text: str) -> bool:
    """Whether a name, less its kind, stands for a file of weights, which may be missing."""
    path = Path(text)
    named = path.is_file() or bool(path.suffix) or len(path.parts) > 1
    return named and text not in ESTIMATORS and not is_code(text)


def model_path(text: str) -> Path:
    """A file on the Hub is fetched."""
    return hub.fetch_model(text) if hub.is_hub(text) else Path(text).expanduser()


def short_name(method: Any) -> str:
    """As a public card may show it: a file without its folder, or an object's name."""
    if isinstance(method, str | os.PathLike):
        return Path(method).name
    return str(getattr(method, "__name__", type(method).__name__))
