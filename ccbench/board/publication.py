"""Whether a new board's truth is public anyway, which makes the board open."""

import logging
from dataclasses import replace

from ccbench.board.rules import Rules
from ccbench.data.catalogue import CATALOGUE, publication_with
from ccbench.data.dataset import Dataset

logger = logging.getLogger(__name__)


def with_publication(name: str, rules: Rules, dataset: Dataset, insist: bool) -> Rules:
    """The rules of a published data set's board. With `insist`, a held-out one stays so.

    Opening cannot be undone, so neither a catalogue's name nor a copy of its labels does it alone.
    """
    named, copied = CATALOGUE.get(name), publication_with(dataset.labels().lights)
    published = dataset.publication or (named if named is copied or not rules.held_out else None)
    if rules.held_out and (insist or published is None):
        if public := dataset.publication or copied:
            logger.warning("Held out, though anyone can get the truth of %s.", public.title)
        elif named:
            logger.warning(
                "Held out: these are not the labels of %s that ccbench knows. If they are public, "
                "remove the board and add it with --open.",
                named.title,
            )
        return rules
    if published is None:
        return rules
    if rules.held_out:
        logger.warning("The truth of %s is public, so its board is open.", published.title)
    return replace(
        rules,
        held_out=False,
        measure=rules.measure or published.measure,
        description=rules.description or published.description,
    )
