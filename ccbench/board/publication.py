"""Whether a new board's truth is public anyway, which makes the board open."""

import logging
from dataclasses import replace

from ccbench.board.rules import Rules
from ccbench.data.catalogue import CATALOGUE, publication_with
from ccbench.data.dataset import Dataset

logger = logging.getLogger(__name__)


def with_publication(name: str, rules: Rules, dataset: Dataset, insist: bool) -> Rules:
    """The rules of a published data set's board. With `insist`, a held-out one stays so.

    Opening cannot be undone, and secret data may borrow a published set's layout, its name or
    some of its labels. So it takes two of those three signs, unless ccbench fetched the truth.
    """
    own = dataset.publication
    named = own if own and f"{name}-".startswith(f"{own.name}-") else CATALOGUE.get(name)
    signs = [own, named, publication_with(dataset.labels().lights)]
    published = max(signs, key=lambda sign: signs.count(sign) if sign else 0)
    if published is None:
        return rules
    if rules.held_out and (insist or not (dataset.fetched or signs.count(published) > 1)):
        logger.warning(
            "Held out, though it looks like %s. If its truth is public, remove the board and add "
            "it with --open.",
            published.title,
        )
        return rules
    if rules.held_out:
        logger.warning("The truth of %s is public, so its board is open.", published.title)
    return replace(
        rules,
        held_out=False,
        measure=rules.measure or published.measure,
        description=rules.description or published.description,
    )
