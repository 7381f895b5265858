"""Every setting of the services, read from flags and the environment. docs/settings.md describes each."""

import os
import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from kafka_lineage.errors import BadQuestion
from kafka_lineage.kafka.security import Connection, SetupError
from kafka_lineage.kafka.security.properties import CLIENT_PROPERTIES, read_properties
from kafka_lineage.times import parse_duration

_PREFIX = "LINEAGE_"
# The variables of kafka-data-lineage, each with the field that it fills where the LINEAGE_ one is unset.
_INHERITED = {
    "KAFKA_BOOTSTRAP_SERVERS": "bootstrap_server",
    "KAFKA_SCHEMA_REGISTRY_URL": "avro_registry",
    "FORWARDER_SOURCE_TOPIC": "audit_topics",
    "FORWARDER_FETCH_TOPIC": "fetch_topic",
    "FORWARDER_PRODUCE_TOPIC": "produce_topic",
    "FORWARDER_DLQ_TOPIC": "dlq_topic",
    "FORWARDER_EXCLUDE_TOPIC": "exclude_topic",
    "CONNECT_NAMING_CONVENTION": "connect_naming_convention",
    "CONNECT_GROUP_CONNECTOR_NAME_INDEX": "connect_name_index",
    "KSQLDB_NAMING_CONVENTION": "ksqldb_naming_convention",
    "KSQLDB_GROUP_NAMEQUERY_INDEX": "ksqldb_name_index",
}
_INHERITED_ADDRESSES = {
    "connect": ("KAFKA_CONNECT_HOST", "KAFKA_CONNECT_PORT", "8083"),
    "ksqldb": ("KSQLDB_HOST", "KSQLDB_PORT", "8088"),
}


def _split(value: object) -> object:
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list | tuple):
        return tuple(dict.fromkeys(part.strip() for item in value for part in item.split(",") if part.strip()))
    return value


def _duration(value: object) -> object:
    try:
        return parse_duration(value) if isinstance(value, str) else value
    except BadQuestion:
        raise ValueError("expected a duration such as 30s, 10m or 1h") from None


def _url(value: str) -> str:
    if not (scheme := re.match(r"https?(?=://[^/\s])", value, re.I)):
        raise ValueError("expected a URL that starts with http:// or https://")
    return scheme[0].lower() + value[scheme.end() :].rstrip("/")


def _pattern(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return value


def _topic(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", value):
        raise ValueError("a topic's name has 1 to 249 letters, digits, dots, dashes and underscores")
    return value


Duration = Annotated[timedelta, BeforeValidator(_duration), Field(gt=timedelta(0))]
Pattern = Annotated[str, AfterValidator(_pattern)]
Topic = Annotated[str, AfterValidator(_topic)]
Url = Annotated[str, AfterValidator(_url)]
Urls = Annotated[tuple[Url, ...], NoDecode, BeforeValidator(_split)]
Topics = Annotated[tuple[Topic, ...], NoDecode, BeforeValidator(_split)]
Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    """The settings of the services.

    The field `poll_interval` is the variable LINEAGE_POLL_INTERVAL, and so on. Make one with `load`.

    URLs may hold a password, so they are kept out of the repr, as secrets are.
    """

    model_config = SettingsConfigDict(env_prefix=_PREFIX, frozen=True, hide_input_in_errors=True)

    bootstrap_server: str | None = None
    command_config: Path | None = None
    config: Path | None = None

    audit_topics: Topics = Field(("confluent-audit-log-events",), min_length=1)
    audit_bootstrap_server: str | None = None
    audit_command_config: Path | None = None

    connect: Urls = Field((), repr=False)
    ksqldb: Urls = Field((), repr=False)
    schema_registry: Urls = Field((), repr=False)
    flink: Urls = Field((), repr=False)
    poll_interval: Duration = timedelta(seconds=10)
    window: Duration = timedelta(minutes=10)

    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    data_dir: Path | None = None
    read_token: SecretStr | None = None
    write_token: SecretStr | None = None
    allowed_hosts: Words = ()
    answer_limit: int = Field(200_000, ge=1)
    path_prefix: str = Field("", pattern=r"^(/[A-Za-z0-9._~-]+)*/?$")
    trusted_proxies: Words = ()
    user_header: str = "X-Forwarded-User"
    groups_header: str = "X-Forwarded-Groups"
    read_groups: Words = ()
    write_groups: Words = ()

    application_id: Topic = "data-lineage"
    fetch_topic: Topic = "data-lineage-fetch-requests"
    produce_topic: Topic = "data-lineage-produce-requests"
    dlq_topic: Topic = "data-lineage-dlq-requests"
    facts_topic: Topic = "data-lineage-facts"
    openlineage_topic: Topic = "open-lineage-topic"
    partitions: int = Field(4, ge=1)
    # -1 takes the broker's default.
    replication_factor: int = Field(-1, ge=-1)
    # When set, our Avro records take Confluent's framing. `schema_registry` is only read from.
    avro_registry: Url | None = Field(None, repr=False)

    fold_interval: Duration = timedelta(seconds=10)
    session_timeout: Duration = timedelta(seconds=10)
    stall_timeout: Duration = timedelta(minutes=2)
    metrics_port: int | None = Field(None, ge=1, le=65534)
    log_format: Literal["text", "json"] = "text"

    lag_threshold: int = Field(100_000, ge=1)
    flow_metrics: int = Field(0, ge=0, le=100_000)

    openlineage_publish_url: Url | None = Field(None, repr=False)
    spline_topic: Topic = "spline-lineage-topic"
    spline_url: Url | None = Field(None, repr=False)
    spline_api_version: Literal["1.1", "1.2"] = "1.1"
    spline_application_id: Topic = "spline-open-lineage-aggregator"
    spline_inactivity_gap: Duration = timedelta(days=2)
    spline_failures: bool = True

    trace_folder: Path | None = None
    trace_topic: Topic = "data-lineage-flink-traces"
    trace_retention: Duration = timedelta(days=7)
    trace_max_events: int = Field(10_000_000, ge=1)
    records_token: SecretStr | None = None

    exclude_topic: Pattern | None = None
    connect_naming_convention: Pattern | None = None
    connect_name_index: int | None = Field(None, ge=0)
    ksqldb_naming_convention: Pattern | None = None
    ksqldb_name_index: int | None = Field(None, ge=0)

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Read the environment; a flag wins unless it is None or an empty list. Raises SetupError."""
        try:
            return cls(**{name: value for name, value in flags.items() if value not in (None, [], ())})
        except ValidationError as error:
            problem = error.errors()[0]
            field = str(problem["loc"][0])
            name = f"--{field.replace('_', '-')}" if flags.get(field) not in (None, [], ()) else _variable_of(field)
            raise SetupError(f"{name} is not valid: {problem['msg'].removeprefix('Value error, ')}") from None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, _Environment(settings_cls)

    @classmethod
    def variables(cls) -> frozenset[str]:
        """The name of every environment variable that is read."""
        addresses = (name for host, port, _ in _INHERITED_ADDRESSES.values() for name in (host, port))
        own = (_PREFIX + name.upper() for name in cls.model_fields)
        return frozenset((*own, *_INHERITED, *addresses, *map(_property_variable, CLIENT_PROPERTIES)))

    def environment(self) -> dict[str, str]:
        """A child process's whole environment, in which `load()` gives these settings. It holds secrets."""
        given = {_PREFIX + name.upper(): getattr(self, name) for name in self.model_fields_set}
        return {**os.environ, **{name: _as_text(value) for name, value in given.items() if value is not None}}

    def client_properties(self) -> dict[str, str]:
        """Java client properties: the KAFKA_* variables, then the command config, which wins."""
        present = _present()
        names = {_property_variable(key): key for key in CLIENT_PROPERTIES}
        properties = {key: os.environ[name] for name, key in names.items() if name in present}
        # The one property whose empty value means something: do not check the host name.
        if os.environ.get("KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM") == "":
            properties["ssl.endpoint.identification.algorithm"] = ""
        return properties | (read_properties(self.command_config) if self.command_config else {})

    def connection(self, bootstrap_server: str | None = None) -> Connection:
        """The cluster that holds our topics, or the one at another address with the same client properties."""
        return Connection.of(bootstrap_server or self.bootstrap_server, self.client_properties())

    def audit_connection(self) -> Connection:
        """The cluster that holds the audit topics: ours, unless another is named."""
        if self.audit_command_config:
            properties = read_properties(self.audit_command_config)
            address = self.audit_bootstrap_server or properties.get("bootstrap.servers")
            return Connection.of(address or self.connection().bootstrap_servers, properties)
        return self.connection(self.audit_bootstrap_server)


class _Environment(PydanticBaseSettingsSource):
    def get_field_value(self, field: Any, field_name: str) -> tuple[Any, str, bool]:
        return self().get(field_name), field_name, False

    def __call__(self) -> dict[str, Any]:
        present = _present()
        values = {field: present[name] for name, field in _INHERITED.items() if name in present}
        for field, (host, port, default_port) in _INHERITED_ADDRESSES.items():
            if host in present:
                scheme = "" if "://" in present[host] else "http://"
                values[field] = f"{scheme}{present[host]}:{present.get(port, default_port)}"
        own = {_PREFIX + field.upper(): field for field in self.settings_cls.model_fields}
        return values | {field: present[name] for name, field in own.items() if name in present}


def _present() -> Mapping[str, str]:
    # Kubernetes sets LINEAGE_PORT=tcp://… beside a service named lineage, and the like for kafka-connect.
    return {name: value for name, value in os.environ.items() if value.strip() and not value.startswith("tcp://")}


def _variable_of(field: str) -> str:
    candidates = [_PREFIX + field.upper(), *(name for name, filled in _INHERITED.items() if filled == field)]
    candidates += _INHERITED_ADDRESSES.get(field, ())[:1]
    return next((name for name in candidates if name in _present()), candidates[0])


def _property_variable(key: str) -> str:
    return "KAFKA_" + key.upper().replace(".", "_")


def _as_text(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    if isinstance(value, tuple):
        return ",".join(value)
    return str(value)
