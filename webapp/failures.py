"""What a visitor and the log are told when something fails: never a traceback, path or token."""

import errno
import functools
import html
import logging
import re
import traceback
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import gradio as gr

from ccbench.errors import UserError

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger("ccbench.serve")
_CACHE_FOLDER = re.compile(r"(?:[A-Z]:)?[\\/][^\s'\"]*ccbench-web-\w+[\\/](?:\w+[\\/])*")


def without_paths(message: str) -> str:
    """A message that names an upload as its owner knows it."""
    return _CACHE_FOLDER.sub("", message)


def explain(error: BaseException) -> str:
    """A user's mistake in its own words. Anything else is logged, and told in general terms."""
    if isinstance(error, UserError):
        return without_paths(str(error))
    log_failure(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The server's disk is full. Try again later, and tell the organiser."
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return "The server ran out of memory. Try a smaller file, or try again later."
    return "The server failed, through no fault of yours. Try again, or tell the organiser."


def log_failure(error: BaseException | None) -> None:
    """One line: the kind of failure and where it arose. Its text could quote a secret."""
    if error is None or isinstance(error, gr.Error):
        return
    frames = traceback.walk_tb(error.__traceback__)
    places = [f"{frame.f_globals.get('__name__')}:{line}" for frame, line in frames]
    ours = [place for place in places if place.startswith(("ccbench.", "webapp."))]
    where = " > ".join(dict.fromkeys(ours[-2:] + places[-1:]))
    log.error("A request failed with %s in %s", type(error).__name__, where)


def _reporting(handler: Callable[P, T], quote: Callable[[str], str]) -> Callable[P, T]:
    @functools.wraps(handler)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return handler(*args, **kwargs)
        except Exception as error:
            raise gr.Error(quote(explain(error)), duration=20) from None

    return run


def for_page(handler: Callable[P, T]) -> Callable[P, T]:
    """A handler whose failure shows as a toast. Gradio renders a toast's text as HTML."""
    return _reporting(handler, html.escape)


def for_api(handler: Callable[P, T]) -> Callable[P, T]:
    """A handler whose failure reaches a script as plain text."""
    return _reporting(handler, str)
