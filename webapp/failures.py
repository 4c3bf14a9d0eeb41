"""What a visitor and the log are told when something fails: never a traceback, path or token."""

import errno
import functools
import html
import logging
import re
import sys
import traceback
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import gradio as gr
import gradio.queueing
import gradio.routes

from ccbench.errors import UserError

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger("ccbench.serve")
_MALFORMED = (
    "The call was not understood. In the page, load it again. In a script, check the arguments, "
    "and wrap a file's path in gradio_client.handle_file()."
)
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


def explain_malformed_calls() -> None:
    """They fail before any handler runs, and Gradio would send either no text or its own paths."""

    def payload(error: BaseException | None, show_error: bool) -> dict[str, Any]:
        told = error if isinstance(error, gr.Error) else gr.Error(_MALFORMED)
        return gr.utils.error_payload(told, show_error)

    vars(gradio.queueing)["error_payload"] = payload


def keep_logs_discreet() -> None:
    """Gradio prints one for any malformed call, with no setting against it, and so does uvicorn."""
    brief = SimpleNamespace(print_exc=lambda: log_failure(sys.exception()))
    for module in (gradio.queueing, gradio.routes):
        vars(module)["traceback"] = brief
    logging.getLogger("uvicorn.error").addFilter(_without_traceback)
    for handler in logging.getLogger("ccbench").handlers:
        handler.addFilter(_without_folders)


def _without_folders(record: logging.LogRecord) -> bool:
    record.msg, record.args = without_paths(record.getMessage()), None
    return True


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info:
        log_failure(record.exc_info[1])
    return not record.exc_info
