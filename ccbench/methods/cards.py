"""Writing a run's card without losing what the user added to an earlier one."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ccbench.board.card import NOT_STATED, Card, card_beside, card_path, write_card
from ccbench.errors import UserError

logger = logging.getLogger(__name__)


def update_card(predictions: Path, command: str, stating: Callable[[Card], Card]) -> Card:
    """`stating` adds what the run knows. Of another command's card, only its people are kept."""
    try:
        earlier = card_beside(predictions)
    except UserError:
        logger.warning("%s is not a card, so none was written.", card_path(predictions))
        return stating(Card(command=command))
    if earlier.command not in (NOT_STATED, command):
        earlier = Card(authors=earlier.authors, contact=earlier.contact)
    card = stating(replace(earlier, command=command))
    write_card(card, predictions)
    return card
