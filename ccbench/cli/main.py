"""The `ccbench` command: gathers the groups of commands, and reports a user's mistakes."""

import atexit
import gc
import logging
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from ccbench import __version__
from ccbench.cli import backup, board, data, methods, photos, scoring, serve, studies, training
from ccbench.errors import UserError

app = typer.Typer(
    help="Score colour constancy methods, run a leaderboard, and correct photos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (serve, scoring, photos, methods, training, studies, data, board, backup):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ccbench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Options that come before any command."""


def main(args: Sequence[str] | None = None) -> None:
    """Run one command. Notices that the library logs go to standard error."""
    logger = logging.getLogger("ccbench")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
    try:
        app(args, prog_name="ccbench")
    except UserError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def launch(args: Sequence[str] | None = None) -> None:
    """Run as a process of its own.

    The collector would spend half a second walking the objects of torch and gradio, while they
    are imported and again at exit.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main(args)


def _refuse(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
