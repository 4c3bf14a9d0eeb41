"""Keeps tracebacks and paths out of what Gradio and uvicorn say when they fail on their own.

Gradio has no setting for either, so two of its names are replaced. A test pins both.
"""

import logging
import sys
import traceback
from types import SimpleNamespace
from typing import Any

import gradio as gr
import gradio.queueing
import gradio.routes

from webapp.failures import log_failure, without_paths

_MALFORMED = (
    "The call was not understood. In the page, load it again. In a script, check the arguments, "
    "and wrap a file's path in gradio_client.handle_file()."
)


def explain_malformed_calls() -> None:
    """They fail before any handler runs, and Gradio would send either no text or its own paths."""

    def payload(error: BaseException | None, show_error: bool) -> dict[str, Any]:
        told = error if isinstance(error, gr.Error) else gr.Error(_MALFORMED)
        return gr.utils.error_payload(told, show_error)

    vars(gradio.queueing)["error_payload"] = payload


def keep_logs_discreet() -> None:
    """Gradio prints a traceback for any malformed call, and so does uvicorn."""
    brief = SimpleNamespace(**vars(traceback) | {"print_exc": lambda: log_failure(sys.exception())})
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
