"""The largest input that is read. Anything past a limit is refused before it is unpacked."""

from ccbench.errors import UserError

MEGABYTE = 1_000_000

MAX_TABLE_BYTES = 256 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 256
MAX_CELLS = 20_000_000
MAX_TITLE_LINES = 100
MAX_ID_LENGTH = 1000

MAX_ARCHIVE_FILES = 100_000
MAX_UNPACKED_BYTES = 32_000 * MEGABYTE
MAX_MAP_PIXELS = 25_000_000
MAX_MAP_BYTES = 600 * MEGABYTE


def check(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(
            f"{name}: it has {count:,} {what}, over the limit of {limit:,}. "
            "Check that it is the right file, and keep only what is needed."
        )
