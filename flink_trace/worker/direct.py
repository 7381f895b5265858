"""Calls the simplest steps directly. PyFlink's wrapper costs several times what they do, and tracing adds two steps."""

import inspect
from typing import Any

from pyflink.fn_execution.datastream.process.operations import StatelessOperation


class Direct:
    """A step that keeps no state, and asks its context for the timestamp alone."""


def _open(operation: Any) -> None:
    """Other functions, and a wrapper that is not as expected, are left as they are."""
    _pyflinks_open(operation)
    wrapper = operation.process_element_func
    wrapped = inspect.getclosurevars(wrapper).nonlocals if inspect.isfunction(wrapper) else {}
    if wrapped.keys() != {"process_element", "ctx", "has_side_output"} or wrapped["has_side_output"]:
        return
    process, context = wrapped["process_element"], wrapped["ctx"]

    def call(element: Any) -> list[tuple[int, int, Any]]:
        timestamp, watermark, value = element
        context.set_timestamp(timestamp)
        # Another step always follows in this process, and reads these by position.
        return [(timestamp, watermark, result) for result in process(value, context)]

    if isinstance(getattr(process, "__self__", None), Direct):
        operation.process_element_func = call


# Unpickling a step imports this module, just before its operation is opened.
_pyflinks_open, StatelessOperation.open = StatelessOperation.open, _open
