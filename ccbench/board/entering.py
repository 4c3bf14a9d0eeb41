"""From a prediction file to an entry's rows."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ccbench.board import files, scores
from ccbench.board.card import NOT_STATED, Card, parse_card, stated
from ccbench.board.database import insert
from ccbench.board.names import method_name
from ccbench.board.records import Edition
from ccbench.board.rules import now
from ccbench.board.schema import entries
from ccbench.errors import UserError
from ccbench.tables.source import File


@dataclass(frozen=True)
class Offer:
    """A file with its method's name and card, not yet read."""

    file: File
    digest: str
    method: str
    card: Card

    @classmethod
    def of(cls, file: File, method: str, card: object) -> "Offer":
        checked = method_name(method), parse_card(card)
        with file.open() as stream:
            return cls(file, files.digest(stream), *checked)

    @property
    def described(self) -> dict[str, Any]:
        """Its columns. The contact lies apart from the card, where no visitor's view reads."""
        card = stated(replace(self.card, contact=NOT_STATED))
        return {"method": self.method, "card": card, "contact": self.card.contact}


def enter(
    db: sa.Connection,
    benchmark_id: int,
    edition: Edition,
    team_id: int,
    offer: Offer,
    scored: scores.Scores,
    spent_quota: bool = False,
) -> int:
    """Store the file, the entry and its scores, and give the entry's id."""
    with offer.file.open() as stream:
        file_id = files.keep(db, stream)
    if files.stored_digest(db, file_id) != offer.digest:
        raise UserError(f"{offer.file.name} changed while it was scored. Submit it again.")
    suffix = Path(offer.file.name).suffix.lower()
    entry_id = insert(
        db,
        entries,
        benchmark_id=benchmark_id,
        team_id=team_id,
        file_id=file_id,
        suffix=suffix if re.fullmatch(r"\.(csv|tsv|txt|zip|npz)", suffix) else ".txt",
        submitted=now(),
        spent_quota=spent_quota,
        withdrawn=False,
        final=False,
        edits=0,
        **offer.described,
    )
    scores.store(db, edition, entry_id, scored)
    return entry_id
