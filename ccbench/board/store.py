"""Open the board: find its database, migrate it, and score again what an older scorer scored."""

import os
from pathlib import Path

import sqlalchemy as sa

from ccbench.board.database import Board, UnavailableError, connect
from ccbench.board.migrate import migrate
from ccbench.board.records import all_benchmarks
from ccbench.errors import UserError
from ccbench.home import home_folder
from ccbench.scoring.measures import SCORER_VERSION

DATABASE_FILE = "board.sqlite"


def open_board(home: Path | None = None, url: str | None = None) -> Board:
    """The board in `url`, else in $CCBENCH_DATABASE_URL, else in the home's SQLite file."""
    home = Path(home or home_folder())
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    url = url or os.environ.get("CCBENCH_DATABASE_URL")
    board = Board(connect(url or sa.URL.create("sqlite", database=str(home / DATABASE_FILE))), home)
    try:
        _prepare(board, "$CCBENCH_DATABASE_URL" if url else str(home / DATABASE_FILE))
    except BaseException:
        board.close()
        raise
    return board


def _prepare(board: Board, place: str) -> None:
    try:
        migrate(board)
    except UnavailableError as error:
        cause = str(getattr(error.__cause__, "orig", error)).splitlines()[0]
        raise UnavailableError(
            f"{place}: the database cannot be opened ({cause}). Check its address and its disk."
        ) from None
    except sa.exc.DatabaseError as error:
        raise UserError(
            f"{place} is not a board's database ({str(error.orig).splitlines()[0]}). "
            "Name an empty one, or restore a backup."
        ) from None
    upgrade_scores(board)


def upgrade_scores(board: Board) -> None:
    """Score again the entries of each benchmark that an older scorer scored."""
    with board.reading() as db:
        stale = [b.name for b in all_benchmarks(db) if b.edition.scorer_version < SCORER_VERSION]
    for name in stale:
        from ccbench.board.rescoring import upgrade_scorer

        upgrade_scorer(board, name)
