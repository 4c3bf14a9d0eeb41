"""Data sets and models on the Hugging Face Hub, named `hf://datasets/...` and `hf://...`.

The token and the endpoint are huggingface_hub's own: $HF_TOKEN or `hf auth login`, $HF_ENDPOINT.
"""

from __future__ import annotations

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ccbench.errors import UserError
from ccbench.tables.wording import examples

if TYPE_CHECKING:
    from huggingface_hub import HfUri

PATIENCE_SECONDS = 30
_FORMS = {"dataset": "hf://datasets/OWNER/NAME", "model": "hf://OWNER/NAME"}


def is_hub(text: str) -> bool:
    return text.startswith("hf:/")


def parse(text: str, kind: str) -> HfUri:
    """An address of this kind of repository. One that went through a `Path` has lost a slash."""
    from huggingface_hub import parse_hf_uri

    try:
        address = parse_hf_uri("hf://" + text.removeprefix("hf:").strip("/"))
    except ValueError:
        address = None
    if address is None or address.type != kind or ".." in address.path_in_repo.split("/"):
        raise UserError(f"{text}: write the address as {_FORMS[kind]}[@REVISION][/PATH].")
    return address


@contextmanager
def talking_to(address: HfUri) -> Iterator[None]:
    """Turns the Hub's failures into messages, none of which repeats a request or a token."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # Each of its transports raises errors of its own.
        if isinstance(error, OSError) and error.filename:
            raise
        raise UserError(f"{address.to_uri()}: {_explain(error)}") from error


def _explain(error: BaseException) -> str:
    from huggingface_hub import errors

    while error.__cause__ and not isinstance(error, errors.HfHubHTTPError):
        error = error.__cause__
    if not isinstance(error, errors.HfHubHTTPError):
        return (
            f"the Hub cannot be reached, or the transfer broke off ({type(error).__name__}). "
            "Check the network, and try again."
        )
    status = error.response.status_code
    if isinstance(error, errors.RevisionNotFoundError | errors.EntryNotFoundError):
        return "the repository has no such revision or file. Check the address."
    if isinstance(error, errors.GatedRepoError):
        return "the repository is gated. Ask for access on its page, and set $HF_TOKEN."
    if isinstance(error, errors.RepositoryNotFoundError):
        return "no such repository, or a private one. Check the address, and set $HF_TOKEN."
    if status in (401, 403):
        return f"the Hub refused ({status}). Check $HF_TOKEN's rights, and the account's storage."
    return f"the Hub answered {status}. Try again later."


def fetch_dataset(address: HfUri) -> tuple[Path, bool]:
    """The folder or the truth file as it is now, and whether anyone can get it.

    A file comes with the images and the cameras that lie beside it.
    """
    from huggingface_hub import dataset_info, snapshot_download

    inner = PurePosixPath(glob.escape(address.path_in_repo))
    wanted = [inner, inner / "*", inner.parent / "images/*", inner.parent / "cameras.csv"]
    with talking_to(address):
        # Asking first keeps an old copy in the cache from standing in while the Hub is down.
        info = dataset_info(address.id, revision=address.revision, timeout=PATIENCE_SECONDS)
        patterns = [str(pattern) for pattern in wanted]
        top = snapshot_download(
            address.id, repo_type="dataset", revision=info.sha, allow_patterns=patterns
        )
    path = Path(top, address.path_in_repo)
    if not path.exists():
        raise UserError(f"{address.to_uri()}: the repository holds nothing there. Check the path.")
    return path, info.private is False and info.gated != "manual"


def fetch_model(text: str) -> Path:
    """A model file. An address without a file stands for its repository's only one."""
    from huggingface_hub import hf_hub_download, list_repo_files

    address = parse(text, "model")
    with talking_to(address):
        names = [address.path_in_repo]
        if not address.path_in_repo:
            listed = list_repo_files(address.id, revision=address.revision)
            names = [name for name in listed if name.endswith(".safetensors")]
        if len(names) != 1:
            raise UserError(
                f"{text}: it has {len(names)} model files ({examples(names) or 'no .safetensors'})."
                " Add the file's name to the address."
            )
        return Path(hf_hub_download(address.id, names[0], revision=address.revision))
