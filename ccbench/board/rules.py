"""A benchmark's rules, and the phase in which they put it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from ccbench.errors import UserError

DEFAULT_QUOTA = 5
FEWEST_IMAGES = 30
MAX_TEXT_CHARACTERS = 50_000
MAX_COUNT = 1_000_000


class Phase(StrEnum):
    UPCOMING = "upcoming"
    RUNNING = "running"
    ENDED = "ended"
    """Past the deadline: it takes no submissions, and its private ranking is still secret."""
    CLOSED = "closed"


@dataclass(frozen=True)
class Rules:
    """What an organiser decides. All of it is public, and all times carry a time zone."""

    held_out: bool = True
    measure: str | None = None
    """The measure that it ranks on. None is the track's default."""
    quota: int | None = None
    """Scored submissions per team and UTC day. None is `DEFAULT_QUOTA` if held out, else any."""
    finals: int = 1
    """How many entries of each team stand in the final ranking of a held-out board."""
    invite_only: bool = False
    blind: bool = False
    """No scores are shown until closing."""
    opens: datetime | None = None
    deadline: datetime | None = None
    images_from: datetime | None = None
    """When the images and the training labels are released. None is at the opening."""
    description: str = ""
    """A line or two of plain text."""
    text: str = ""
    """The rules page, in Markdown."""

    def __post_init__(self) -> None:
        for name, count in (("quota", self.quota), ("number of finals", self.finals)):
            if count is not None and not 1 <= count <= MAX_COUNT:
                raise UserError(f"The {name} is {count}. Give a number from 1 to {MAX_COUNT:,}.")
        if any(time and not time.tzinfo for time in (self.opens, self.deadline, self.images_from)):
            raise UserError("A time has no time zone. Give one, such as UTC.")
        if self.opens and self.deadline and self.deadline <= self.opens:
            raise UserError("The deadline is not after the opening. Move one of them.")
        if self.blind and not self.held_out:
            raise UserError("An open board shows everything, so it cannot be blind. Choose one.")
        words = self.description + self.text
        if len(words) > MAX_TEXT_CHARACTERS or "\0" in words:
            raise UserError(f"The rules must be text of at most {MAX_TEXT_CHARACTERS:,} letters.")

    @property
    def daily_quota(self) -> int | None:
        return self.quota or (DEFAULT_QUOTA if self.held_out else None)

    @property
    def release(self) -> datetime | None:
        return self.images_from or self.opens

    def phase(self, closed: bool, at: datetime) -> Phase:
        if closed:
            return Phase.CLOSED
        if self.deadline and at >= self.deadline:
            return Phase.ENDED
        return Phase.UPCOMING if self.opens and at < self.opens else Phase.RUNNING


def now() -> datetime:
    return datetime.now(UTC)


def spell_time(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
