"""Record tracing for PyFlink DataStream jobs: `env = trace(env, to="traces")`."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any

from flink_trace.needs import require_pyflink
from flink_trace.settings import Settings, UnsupportedError

__all__ = ["UnsupportedError", "trace"]


def trace(
    env: Any,
    to: str | PathLike[str],
    *,
    sample: float = 1.0,
    sample_by: str | int | Callable[[Any], Any] | None = None,
    always: Iterable[object] = (),
    mask: Iterable[str] = (),
    hide_keys: bool = False,
    max_value_bytes: int = Settings.max_value_bytes,
    max_parents: int = Settings.max_parents,
    max_buffer_bytes: int = Settings.max_buffer_bytes,
    max_folder_bytes: int = Settings.max_folder_bytes,
    kafka: Mapping[str, Any] | None = None,
) -> Any:
    """Return a stand-in for a `StreamExecutionEnvironment` whose streams are traced. Call it before adding sources.

    `to` is a folder, or `kafka://HOST:PORT/TOPIC` with further client settings in `kafka`. `sample` is the share
    of keys to trace, besides those in `always`; `sample_by` finds the key in a source record. `mask` names fields
    whose values are never written. Bad settings raise `ValueError`; building a step that cannot be traced raises
    `UnsupportedError`. Once the job runs, trouble with the destination costs events and nothing else.
    """
    settings = Settings(
        to=str(to),
        sample=sample,
        sample_by=sample_by,
        always=_texts(always),
        mask=_texts(mask),
        hide_keys=hide_keys,
        max_value_bytes=max_value_bytes,
        max_parents=max_parents,
        max_buffer_bytes=max_buffer_bytes,
        max_folder_bytes=max_folder_bytes,
        kafka=dict(kafka or {}),
    )
    require_pyflink()
    from flink_trace.plan.environment import TracedEnvironment

    return TracedEnvironment(env, settings)


def _texts(items: Iterable[object]) -> frozenset[str]:
    return frozenset([items] if isinstance(items, str) else map(str, items))
