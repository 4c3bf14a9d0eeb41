"""A visitor's submission, from the page or from a script."""

from pathlib import Path

import gradio as gr

from ccbench.board import submitting
from ccbench.board.teams import Caller
from ccbench.board.views import Receipt
from ccbench.errors import UserError
from webapp.site import Site, address


def uploaded(file: str | None) -> Path:
    if not file:
        raise UserError("No file was given. Choose one first.")
    return Path(file)


def submit(
    site: Site,
    request: gr.Request,
    benchmark: str,
    file: str | None,
    caller: Caller,
    method: str,
    card: object,
) -> Receipt:
    def count_registration() -> None:
        site.teams.spend(address(request))

    path = uploaded(file)
    return submitting.submit(site.board, benchmark, path, caller, method, card, count_registration)
