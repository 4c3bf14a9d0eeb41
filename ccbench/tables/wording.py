"""Users' text and counts inside messages."""

from collections.abc import Collection
from itertools import islice

_LONGEST = 60
_EXAMPLES = 3


def quoted(text: object) -> str:
    """Short, and with control characters spelt out."""
    text = str(text)
    return repr(text if len(text) <= _LONGEST else text[:_LONGEST] + "...")


def examples(texts: Collection[object]) -> str:
    shown = ", ".join(quoted(text) for text in islice(texts, _EXAMPLES))
    return shown + (", ..." if len(texts) > _EXAMPLES else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
