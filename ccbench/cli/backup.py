"""The commands that save a whole home and bring it back."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ccbench.board.backup_file import Manifest

logger = logging.getLogger(__name__)

app = typer.Typer()

Place = Annotated[
    str, typer.Argument(metavar="FILE", help="A file, or a private hf://datasets/OWNER/NAME.")
]


@app.command()
def backup(place: Place) -> None:
    """Save the whole home, even while it is being served."""
    from ccbench.board.backup import back_up
    from ccbench.board.store import open_board

    with open_board() as board:
        logger.info("Saved to %s. %s", place, _contents(back_up(board, place)))


@app.command()
def restore(place: Place) -> None:
    """Bring a backup into an empty home, on either database."""
    from ccbench.board.backup import restore
    from ccbench.board.store import open_board

    with open_board() as board:
        logger.info("Restored %s. %s", place, _contents(restore(board, place)))


def _contents(manifest: "Manifest") -> str:
    counts = (f"{name}: {manifest.rows[name]:,}" for name in ("benchmarks", "teams", "entries"))
    return "; ".join(counts).capitalize() + "."
