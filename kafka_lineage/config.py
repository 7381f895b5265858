"""The optional `lineage.toml`. Patterns in it are shell-style (`orders.*`), which no input can make slow."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

import msgspec

from kafka_lineage.errors import BadInput
from kafka_lineage.events import EventKind
from kafka_lineage.text import decode_file
from kafka_lineage.times import MINUTE

SIZE_LIMIT = 4 * 2**20

Patterns = str | tuple[str, ...]


def listed(patterns: Patterns) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else patterns


def matches(patterns: Patterns, *names: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in listed(patterns) for name in names)


class _Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Cluster(_Table, frozen=True):
    """A Kafka cluster: how to recognise it, how to reach it, and the systems around it."""

    alias: str = ""
    id: str = ""
    """The cluster id in audit events. Needed only where neither they nor the brokers tell it."""
    brokers: tuple[str, ...] = ()
    command_config: str = ""
    """A file of Java client properties."""
    client: dict[str, str] = {}
    """More Java client properties."""
    audit_topics: tuple[str, ...] = ()
    connect: tuple[str, ...] = ()
    ksqldb: tuple[str, ...] = ()
    schema_registry: tuple[str, ...] = ()
    flink: tuple[str, ...] = ()


class Mirror(_Table, frozen=True):
    """Topics that are copied between clusters by something that no collector sees."""

    source: str
    target: str
    topics: Patterns = "*"
    prefix: str = ""
    """What the copy's name starts with, such as `east.`."""


class ApplicationRule(_Table, frozen=True):
    """Clients that match every pattern given are this application. The first rule that matches wins."""

    name: str
    cluster: Patterns = "*"
    principal: Patterns = ()
    client_id: Patterns = ()
    group: Patterns = ()
    tool: bool = False
    """Listed by `impact`, but fails no gate."""

    def __post_init__(self) -> None:
        if not (self.principal or self.client_id or self.group):
            raise ValueError(f"the application {self.name!r} needs a principal, client_id or group to match")


class Label(_Table, frozen=True):
    """An owner, tags or a description for the nodes that match. Tags add up; the first owner wins."""

    match: Patterns
    """Against `name`, `type:name` and `type:name@cluster`."""
    owner: str | None = None
    tags: tuple[str, ...] = ()
    column: Patterns = ()
    """Puts the tags on these columns only."""
    description: str | None = None
    internal: bool | None = None
    tool: bool = False


class ConnectorRow(_Table, frozen=True):
    """A connector family: its classes, and templates such as `{kafka.topic}` for the ends that its settings name."""

    source: Patterns = ()
    sink: Patterns = ()
    when: dict[str, str] = {}
    """Patterns that settings must match. The first row of a class that fits is followed."""
    like: str = ""
    """A known class that names its ends in the same way."""
    settings: dict[str, str] = {}
    """With `like`: that class's settings, from this one's."""
    topic: str = ""
    """The topics that a source writes."""
    namespace: str = ""
    port: str = ""
    """For a host that gives none."""
    dataset: str = ""
    naming: Literal["plain", "path", "topic-folders", "jms", "url"] = "plain"
    each: str = ""
    """A list. There is a dataset for each entry, which is `${item}`."""
    item_variables: Patterns = ()
    """What the connector's own settings call `${item}`."""
    map: str = ""
    """A list of pairs of a topic and an item, which come before `each`."""
    map_separator: str = ":"
    kcql: str = ""
    """The same pairs, as Lenses' `INSERT INTO … SELECT … FROM …`."""
    count: str = "1"
    """How often the row holds, with `#` in settings' names counting from 1."""
    sink_topics: str = ""
    """The only topics that a sink sends to this dataset."""
    internal_topics: Patterns = ()
    keeps_fields: bool = False
    """Whether a sink writes each field under its own name."""
    shown: Patterns = ()
    """More settings that are harmless to keep and show."""

    def __post_init__(self) -> None:
        if not self.classes:
            raise ValueError("a connector row needs `source` or `sink`, with the connector's class")
        if not self.map_separator:
            raise ValueError("`map_separator` is empty")

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(filter(None, (*listed(self.source), *listed(self.sink))))


class Alert(_Table, frozen=True):
    """A webhook to call with the events that meet every condition given."""

    name: str
    on: EventKind | tuple[EventKind, ...] = ()
    match: Patterns = ()
    tag: Patterns = ()
    owner: Patterns = ()
    webhook: str = ""
    webhook_env: str = ""
    """The variable that holds the address, to keep it out of the file."""
    format: Literal["json", "slack", "alertmanager"] = "json"

    def __post_init__(self) -> None:
        if not 0 < len(self.name) <= 200:
            raise ValueError("an alert needs a name of at most 200 characters")
        if bool(self.webhook) == bool(self.webhook_env):
            raise ValueError(f"the alert {self.name!r} needs either webhook or webhook_env")
        if self.webhook and not self.webhook.lower().startswith(("http://", "https://")):
            raise ValueError(f"the webhook of the alert {self.name!r} must start with https:// or http://")

    def __repr__(self) -> str:
        return f"Alert({self.name!r})"  # The address is a secret.


class Config(_Table, frozen=True):
    """The contents of a lineage.toml."""

    clusters: tuple[Cluster, ...] = ()
    mirrors: tuple[Mirror, ...] = ()
    applications: tuple[ApplicationRule, ...] = ()
    labels: tuple[Label, ...] = ()
    connectors: tuple[ConnectorRow, ...] = ()
    alerts: tuple[Alert, ...] = ()
    shared_principals: Patterns = ()
    """Principals that several applications use, even if only one has been seen."""

    def __post_init__(self) -> None:
        if len({alert.name for alert in self.alerts}) < len(self.alerts):
            raise ValueError("two alerts have the same name, and delivery is remembered by name")


class Convention(msgspec.Struct, frozen=True):
    """A regular expression over client ids, and the group in it that names a connector or query."""

    pattern: str
    group: int


class GraphSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The settings from flags and variables that shape the graph."""

    window: int = 10 * MINUTE
    internal_topics: str = ""
    """A regular expression for more topics to mark as internal."""
    own_topics: tuple[str, ...] = ()
    """Names of our topics, where they are not the defaults."""
    connect_naming: Convention | None = None
    ksqldb_naming: Convention | None = None


def load_config(path: Path) -> Config:
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > SIZE_LIMIT:
        raise BadInput(f"{path} is larger than {SIZE_LIMIT // 2**20} MB")
    try:
        return msgspec.convert(tomllib.loads(decode_file(data)), Config)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: {error}") from None
