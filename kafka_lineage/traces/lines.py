"""The lines of a trace, as docs/flink-trace-format.md gives them."""

from typing import Annotated, Any

import msgspec

from kafka_lineage.errors import BadInput, NewerFormat

FORMAT_VERSION = 1
LINE_LIMIT = 2**20

Id = Annotated[str, msgspec.Meta(pattern=r"\A[0-7][0-9a-f]{15}\Z")]
Name = Annotated[str, msgspec.Meta(max_length=2000)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
Offset = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Time = Annotated[int, msgspec.Meta(ge=0, lt=253_402_300_800_000)]
NULL = msgspec.Raw(b"null")


class _Line(msgspec.Struct, tag_field="kind", kw_only=True, omit_defaults=True):
    v: int
    run: Name


class JobLine(_Line, tag="job"):
    """The line of a trace that describes the job and its run."""

    name: Name
    time: Time
    runtime: Name = ""
    sample: float = 1.0
    flink_job_id: Name | None = None


class OperatorLine(_Line, tag="operator"):
    """The line of a trace that declares an operator. Each may add a warning, a subtask's start, or a Kafka topic."""

    op: Name
    name: str
    type: Name = "operator"
    warning: str | None = None
    subtask: Count | None = None
    attempt: Count = 0
    time: Time = 0
    restored: Count | None = None
    topic: Name | None = None
    servers: str = ""
    group_id: Name = ""
    client_id: Name = ""


class EdgeLine(_Line, tag="edge"):
    """The line of a trace that joins two operators."""

    source: Name
    target: Name
    side_output: Name | None = None


class LostLine(_Line, tag="lost"):
    """The line of a trace that counts events that could not be written."""

    time: Time
    count: Count
    reason: Name = ""


class Window(msgspec.Struct, omit_defaults=True):
    """The Flink window of an event, as a trace gives it."""

    start: int | None = None
    end: int | None = None
    number: int | None = None


class EventLine(_Line):
    """The fields that every kind of traced event shares."""

    id: Id
    op: Name
    time: Time
    subtask: Count = 0
    attempt: Count = 0
    checkpoint: Count = 0
    topic: Name | None = None
    partition: Count | None = None
    offset: Offset | None = None
    event_time: int | None = None
    key: str | None = None
    value: msgspec.Raw = NULL
    before: msgspec.Raw = NULL
    cut: bool = False
    window: Window | None = None
    parents: list[Id] = []
    likely: list[Id] | None = None
    gaps: list[str] = []
    nanos: Count | None = None
    side_output: Name | None = None
    state: str | None = None
    action: str | None = None
    entry: str | None = None
    fires: int | None = None
    reason: str | None = None
    error: str | None = None

    @property
    def kind(self) -> Any:
        return self.__struct_config__.tag


class SourceLine(EventLine, tag="source"):
    """A record that entered the job."""


class RecordLine(EventLine, tag="record"):
    """A record that an operator emitted."""


class SinkLine(EventLine, tag="sink"):
    """A record that left the job."""


class StateLine(EventLine, tag="state"):
    """An operator's use of keyed state."""


class TimerLine(EventLine, tag="timer"):
    """An event of an operator's timer."""


class DropLine(EventLine, tag="drop"):
    """A record that an operator dropped."""


class _Header(msgspec.Struct):
    v: int


_Event = SourceLine | RecordLine | SinkLine | StateLine | TimerLine | DropLine
Line = JobLine | OperatorLine | EdgeLine | LostLine | EventLine

_decode = msgspec.json.Decoder(JobLine | OperatorLine | EdgeLine | LostLine | _Event).decode
decode_event = msgspec.json.Decoder(_Event).decode


def parse_line(data: bytes) -> Line:
    """Raises `NewerFormat` for a later release's line, and `BadInput`, which repeats no record's value."""
    if len(data) > LINE_LIMIT:
        raise BadInput(f"a trace line is longer than {LINE_LIMIT // 2**20} MB")
    try:
        line: Line = _decode(data if data.isascii() else data.decode("utf-8-sig"))
        version = line.v
    except (ValueError, RecursionError) as error:
        if (version := _version_of(data)) <= FORMAT_VERSION:
            raise BadInput(f"not a trace line: {error}") from None
    if version > FORMAT_VERSION:
        raise NewerFormat("a Flink trace", version, FORMAT_VERSION)
    return line


def _version_of(data: bytes) -> int:
    try:
        return msgspec.json.decode(data, type=_Header).v
    except (ValueError, RecursionError):
        return 0
