"""A mark says which event wrote a state entry. Marks live in sidecar states, so the user's state is never touched.

A mark is text: a format digit, the event's id, the run, a checksum of the value, and `+` once a record that was not
sampled has changed the entry. The checksum exposes an entry that an untraced run changed between two traced ones.
"""

import zlib

from flink_trace.worker.recorder import Recorder

SIDECAR_PREFIX = "flink-trace."
_FORMAT = "1"
_STALE = "+"


def new_mark(recorder: Recorder, event_id: str, encoded: bytes) -> str:
    return f"{_FORMAT}{event_id}{recorder.events.run}{_checksum(encoded)}"


def event_of(mark: str) -> str:
    return mark[1:17]


def describes(mark: str, encoded: bytes) -> bool:
    return mark[33:41] == _checksum(encoded)


def is_stale(mark: str) -> bool:
    return mark.endswith(_STALE)


def made_stale(mark: str) -> str:
    return mark if is_stale(mark) else mark + _STALE


def is_inherited(recorder: Recorder, mark: str) -> bool:
    return mark[17:33] != recorder.events.run


def read_mark(recorder: Recorder, mark: str | None, value: object, *, verify: bool = True) -> str | None:
    """Note that the call has read the entry with this mark, and return the id of the event that wrote it."""
    if not mark or not mark.startswith(_FORMAT):
        recorder.gap()
        return None
    if is_stale(mark):
        recorder.gap("unsampled")
    elif verify and is_inherited(recorder, mark) and not describes(mark, recorder.values.encode(value)):
        recorder.gap("untraced")
    recorder.read(event_of(mark))
    return event_of(mark)


def _checksum(encoded: bytes) -> str:
    return f"{zlib.crc32(encoded):08x}"
