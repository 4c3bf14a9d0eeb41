"""Rate limits that all processes share, and that outlast a restart."""

import hmac
import math
from datetime import timedelta

import sqlalchemy as sa

from ccbench.board.database import Board, upsert
from ccbench.board.rules import now
from ccbench.board.schema import rates
from ccbench.errors import UserError


def caller_key(board: Board, address: str) -> str:
    """Stands for an address, which is never stored."""
    return hmac.new(board.secret("addresses").encode(), address.encode(), "sha256").hexdigest()


def spend(db: sa.Connection, what: str, caller: str, limit: int, window: timedelta) -> None:
    """Count one of `what`, a plural. A transaction that fails spends nothing."""
    db.execute(rates.delete().where(rates.c.until <= now()))
    first = upsert(db, rates).values(caller=f"{what} {caller}", until=now() + window, count=1)
    counted = first.on_conflict_do_update(
        index_elements=["caller"], set_={"count": rates.c.count + 1}
    )
    count, until = db.execute(counted.returning(rates.c.count, rates.c.until)).one()
    if count > limit:
        minutes = math.ceil((until - now()) / timedelta(minutes=1))
        raise UserError(f"Too many {what} came from your address. Try again in {minutes} min.")
