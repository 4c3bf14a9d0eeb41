"""Libraries that are installed only with one of ccbench's extras."""

from collections.abc import Iterator
from contextlib import contextmanager

from ccbench.errors import UserError


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of what the extra installs."""
    try:
        yield
    except ImportError as error:
        raise UserError(
            f"{purpose} needs the {extra} extra ({error}). "
            f"In ccbench's folder, run: pip install -e '.[{extra}]'"
        ) from error
