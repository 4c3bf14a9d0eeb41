"""Names of benchmarks, teams and methods, and which team names look alike."""

import re
import unicodedata

from ccbench.errors import UserError

PROJECT_TEAM = "ccbench"
MAX_TEAM_CHARACTERS = 60
MAX_METHOD_CHARACTERS = 100

BENCHMARK_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}")

# Letters by their category, yet drawn as nothing.
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"
_ASCII_LOOK_ALIKES = str.maketrans({"0": "o", "1": "l", "i": "l", "|": "l", "m": "rn", "w": "vv"})


def benchmark_name(name: str) -> str:
    if not BENCHMARK_NAME.fullmatch(name):
        raise UserError(
            f"{name[:80]!r} cannot name a benchmark. "
            "Use up to 64 letters, digits and . _ + -, with a letter or digit first."
        )
    return name


def team_name(name: object) -> str:
    clean = one_line(name, "team's name", MAX_TEAM_CHARACTERS)
    if not skeleton(clean):
        raise UserError("The team's name has no letter or digit. Add one.")
    return clean


def method_name(name: object) -> str:
    return one_line(name, "method's name", MAX_METHOD_CHARACTERS)


def one_line(text: object, what: str, limit: int) -> str:
    """Visible text with single spaces."""
    if not isinstance(text, str) or not text.strip():
        raise UserError(f"The {what} is missing. Give one.")
    clean = unicodedata.normalize("NFC", " ".join(text[: 10 * limit].split()))
    if len(clean) > limit or len(text) > 10 * limit:
        raise UserError(f"The {what} is over {limit} characters. Shorten it.")
    for character in clean:
        if unicodedata.category(character).startswith("C") or character in _BLANKS:
            raise UserError(
                f"The {what} holds the invisible character U+{ord(character):04X}. Type it again."
            )
    return clean


def skeleton(name: str) -> str:
    """What a name looks like: without case, accents and separators, and in Latin look-alikes.

    Two teams never share one. It follows Unicode's table of confusable characters (UTS 39).
    """
    letters = "".join(map(_as_latin, unicodedata.normalize("NFKD", name))).casefold()
    kept = (c for c in letters if not unicodedata.category(c).startswith(("M", "Z", "Pd", "Pc")))
    return re.sub(r"[.,'`]", "", "".join(kept)).translate(_ASCII_LOOK_ALIKES)


def poses_as_project(name: str) -> bool:
    return skeleton(PROJECT_TEAM) in re.sub(r"\W", "", skeleton(name))


def _as_latin(character: str) -> str:
    if character.isascii() or unicodedata.combining(character):
        return character
    from confusable_homoglyphs.confusables import confusables_data

    for form in (character, character.swapcase()):
        for look_alike in confusables_data.get(form, ()):
            if look_alike["c"].isascii():
                return str(look_alike["c"])
    return character
