"""Calling the endpoints of a board that runs elsewhere."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ccbench.errors import UserError

_TIMEOUT_SECONDS = 120


def call(server: str, endpoint: str, *arguments: object) -> Any:
    """An endpoint's answer. A `Path` among the arguments is uploaded."""
    if not server.startswith(("http://", "https://")):
        raise UserError(f"{server!r} is not a board's address. Begin it with https:// or http://.")
    for path in arguments:
        if isinstance(path, Path):
            path.open("rb").close()
    # The client reports to its makers unless this is set, whatever its own argument says.
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    from gradio_client import Client, handle_file

    sent = [handle_file(value) if isinstance(value, Path) else value for value in arguments]
    with _explained(f"{server}: no board answers there", "Check the address."):
        client = Client(
            server,
            token=False,  # Or it would send the user's Hugging Face token to any server.
            verbose=False,
            analytics_enabled=False,
            download_files=False,
            httpx_kwargs={"timeout": _TIMEOUT_SECONDS},
        )
    remedy = "Try again: a file that is sent twice counts once."
    with closing(client), _explained(f"{server}: the call failed", remedy):
        return client.predict(*sent, api_name=endpoint)


@contextmanager
def _explained(failure: str, remedy: str) -> Iterator[None]:
    """The client raises errors of many kinds, plain `Exception` among them."""
    from gradio_client.exceptions import AppError

    try:
        yield
    except AppError as refusal:
        raise UserError(str(refusal)) from None
    except Exception as error:
        cause = (str(error) or type(error).__name__).splitlines()[0]
        raise UserError(f"{failure} ({cause}). {remedy}") from None
