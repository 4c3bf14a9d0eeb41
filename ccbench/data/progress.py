"""Progress bars, on standard error where that is a terminal."""

from rich.console import Console
from rich.progress import DownloadColumn, MofNCompleteColumn, Progress


def progress_bar(in_bytes: bool = False) -> Progress:
    console = Console(stderr=True)
    amount = DownloadColumn() if in_bytes else MofNCompleteColumn()
    columns = (*Progress.get_default_columns(), amount)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
