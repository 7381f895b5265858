"""The JSON of every answer about a Flink job. Times are ISO 8601, in UTC. A null number is unknown, never zero."""

from typing import Any, Literal

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

View = Literal["flink", "trace"]
EventKind = Literal["source", "record", "sink", "state", "timer", "drop"]


class TraceRun(TypedDict):
    """One traced submission of a Flink job."""

    run: str
    runtime: str
    started: str
    last_event: str | None
    sample: float
    events: int
    lost: int
    """Events that the job gave up because the destination was slow or down."""


class FlinkJob(TypedDict):
    """A Flink job, as its cluster and its traces describe it."""

    name: str
    """The name of its `flink-job` node, and the `job` parameter of every question."""
    system: str
    """The Flink cluster, or empty for a job that is known only from its trace."""
    state: str | None
    views: list[View]
    runs: list[TraceRun]
    """Newest first."""


class FlinkJobs(TypedDict):
    """Every known Flink job."""

    jobs: list[FlinkJob]
    warnings: list[str]
    """Why newer traces may be missing, and what the tracer warned of in each job's newest run."""


class FlinkOperator(TypedDict):
    """One operator of a Flink job, with its counts."""

    id: str
    name: str
    type: str
    """`source`, `sink` or `operator`; in a trace also `map`, `filter`, `window` and the like."""
    description: str | None
    chain: str | None
    """Operators of one chain share a thread, and so their `busy` and `back_pressure`."""
    parallelism: int | None
    records_in: int | None
    records_out: int | None
    dropped: int | None
    busy: float | None
    """From 0 to 1, for the busiest subtask; so is `back_pressure`."""
    back_pressure: float | None
    skew: float | None
    """The records of the fullest subtask, over the mean: 1 is even."""
    mean_nanos: int | None
    """Time in user code per call."""


class FlinkEdge(TypedDict):
    """The records that pass from one operator to another."""

    source: str
    target: str
    records: int | None
    label: str | None
    """How records are shipped between chains, such as HASH, or a side output's tag."""
    note: str | None
    """Why `records` is unknown, or why `source` may be another operator of its chain."""


class OperatorGraph(TypedDict):
    """A Flink job's operators, and the edges between them."""

    job: FlinkJob
    view: View
    """`flink`: from the REST API, with full counts. `trace`: the operators that events name, with traced counts."""
    run: str | None
    at: str | None
    operators: list[FlinkOperator]
    edges: list[FlinkEdge]
    notes: list[str]


class TraceWindow(TypedDict):
    """The Flink window that an event belongs to. Most of SQL's have only an end, and a global window has no bounds."""

    start: str | None
    end: str | None
    number: int | None


class TraceEvent(TypedDict):
    """One traced record, drop, state change or timer."""

    id: str
    kind: EventKind
    job: str
    run: str
    operator: str
    """Its id in the run's `trace` view."""
    operator_name: str
    subtask: int
    time: str
    event_time: str | None
    topic: str | None
    """With `partition` and `offset`, the Kafka message that a source read or a sink wrote."""
    partition: int | None
    offset: int | None
    key: str | None
    value: Any
    before: Any
    cut: bool
    """The value passed the size limit, and is the start of its JSON."""
    state: str | None
    action: str | None
    entry: str | None
    window: TraceWindow | None
    side_output: str | None
    fires: str | None
    reason: str | None
    """Why it was dropped: `filtered`, `late`, `no_output` or `error`."""
    error: str | None
    nanos: int | None
    attempt: int
    replay: bool
    superseded: bool
    """A failover rolled it back."""
    parents: list[str]
    likely: list[str]
    gaps: list[str]
    """Why parents are not listed: `unsampled`, `untraced`, `unsupported`, `limit`, or `missing` from the store."""


class TraceEvents(TypedDict):
    """The events that match a search."""

    events: list[TraceEvent]
    more: bool
    """Whether `limit` cut the list."""


class TraceStep(TypedDict):
    """One event of a walk, and how far it is from the start."""

    event: TraceEvent
    distance: int
    likely: bool
    """False where every way to it passes through something that an operator read but probably did not use."""


class TraceWalk(TypedDict):
    """The events that led to one event, or that came of it."""

    direction: Literal["backward", "forward"]
    steps: list[TraceStep]
    """Nearest first, from the event asked about, which has distance 0."""
    ends: list[str]
    """Ids of the source records (backward), or of the sink and drop events (forward)."""
    operators: list[str]
    """The operators of the first event's run that lie on the way, and `edges` the pairs of them."""
    edges: list[tuple[str, str]]
    complete: bool
    """False if there is a gap on the way, or `limit` cut the walk."""
    more: bool


class WindowContents(TypedDict):
    """The records in the window that gave a result."""

    result: TraceEvent
    events: list[TraceEvent]
    complete: bool
    more: bool


class SlowOperator(TypedDict):
    """The time that one operator spent in user code."""

    operator: str
    name: str
    calls: int
    total_nanos: int
    mean_nanos: int
    max_nanos: int
    slowest: str | None
    """The id of an event of its slowest call."""


class SlowOperators(TypedDict):
    """A run's operators, by their time in user code."""

    run: str
    operators: list[SlowOperator]


class HotKey(TypedDict):
    """How many of an operator's calls were for one key."""

    operator: str
    name: str
    key: str
    calls: int
    share: float
    """Of the operator's traced calls."""
    total_nanos: int


class HotKeys(TypedDict):
    """The keys with the most calls in a run."""

    run: str
    keys: list[HotKey]
