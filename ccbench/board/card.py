"""An entry's card: who made it, from what, and how. It lies as JSON beside a prediction file."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from ccbench.errors import UserError

NOT_STATED = "not stated"
FORMAT = 1
MAX_FIELD_CHARACTERS = 2000
MAX_CARD_BYTES = 100_000

_ANSWERS = {"true": True, "yes": True, "false": False, "no": False, NOT_STATED: False, "": False}


@dataclass(frozen=True)
class Card:
    """All text is a user's own, and must be shown as text."""

    description: str = NOT_STATED
    authors: str = NOT_STATED
    paper: str = NOT_STATED
    code: str = NOT_STATED
    training_data: str = NOT_STATED
    """The names of the data sets, with commas between them, or "none". The board filters on it."""
    protocol: str = NOT_STATED
    """A few words, such as "folds" or "camera left out". The board filters on it."""
    trained_on_scored_images: bool = False
    """The model saw images that it is scored on. The board marks such an entry."""
    command: str = NOT_STATED
    contact: str = NOT_STATED
    """For the organiser alone: no visitor sees it."""

    @property
    def training_sets(self) -> tuple[str, ...]:
        """The data sets that `training_data` lists, in lower case."""
        names = (" ".join(name.split()) for name in re.split(r"[,;\n]", self.training_data.lower()))
        return tuple(dict.fromkeys(name for name in names if name))


def parse_card(given: object, place: str = "The card") -> Card:
    """Check a card that came as a `Card`, a mapping, JSON text or nothing."""
    if isinstance(given, Card):
        given = asdict(given)
    if isinstance(given, str | bytes):
        given = _parse_json(given, place) if given.strip() else None
    if given is None:
        return Card()
    if not isinstance(given, Mapping):
        raise UserError(f'{place} must be a JSON object, such as {{"authors": "A. Name"}}.')
    values = {re.sub(r"[\s-]+", "_", str(key).strip().lower()): given[key] for key in given}
    if values.pop("format", None) not in (None, FORMAT, str(FORMAT)):
        raise UserError(f"{place} has a format that this release cannot read. Upgrade ccbench.")
    return Card(**{key: _field(key, value, place) for key, value in values.items()})


def card_path(predictions: Path) -> Path:
    """Where the card of a prediction file lies: `fc4.json` for `fc4.csv`."""
    return predictions.parent / f"{predictions.stem}.json"


def read_card(path: Path) -> Card:
    with path.open("rb") as file:
        return parse_card(file.read(MAX_CARD_BYTES + 1), str(path))


def card_beside(predictions: Path) -> Card:
    """The card beside a prediction file, or one that states nothing."""
    path = card_path(predictions)
    return read_card(path) if path != predictions and path.is_file() else Card()


def write_card(card: Card, predictions: Path) -> Path:
    """Write the stated fields beside a prediction file."""
    path = card_path(predictions)
    text = json.dumps({"format": FORMAT, **stated(card)}, indent=2, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8")
    return path


def stated(card: Card) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    values = ((field, getattr(card, field.name)) for field in fields(card))
    return {field.name: value for field, value in values if value != field.default}


def _parse_json(text: str | bytes, place: str) -> object:
    if len(text) > MAX_CARD_BYTES:
        raise UserError(f"{place} is larger than {MAX_CARD_BYTES:,} bytes. Shorten it.")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f'{place} is not JSON: {error}. Write it as UTF-8, like {{"authors": "A. Name"}}.'
        ) from None


def _field(key: str, value: object, place: str) -> Any:
    names = [field.name for field in fields(Card)]
    if key not in names:
        raise UserError(f"{place} has no field {key[:40]!r}. Use these: {', '.join(names)}.")
    parts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(part, str | int | float | None) for part in parts):
        raise UserError(f"{place}: {key} must be text, or a list of texts.")
    text = ", ".join(str(part) for part in parts if part is not None).strip()
    if key == "trained_on_scored_images":
        if text.lower() not in _ANSWERS:
            raise UserError(f"{place}: {key} must be true or false.")
        return _ANSWERS[text.lower()]
    if len(text) > MAX_FIELD_CHARACTERS:
        raise UserError(f"{place}: {key} is over {MAX_FIELD_CHARACTERS} characters. Shorten it.")
    if any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\n\r\t" for c in text):
        raise UserError(f"{place}: {key} holds a control character. Type it again as plain text.")
    if key == "protocol":
        text = " ".join(text.split())
    return text or NOT_STATED
