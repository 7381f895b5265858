"""The one list of sources. Interpreters, file formats, collectors and stored types are all found through it."""

from collections.abc import Callable
from dataclasses import dataclass

from kafka_lineage.definitions import Interpreter, Part
from kafka_lineage.facts import ActivityKey, FactKey, Json
from kafka_lineage.facts.typed import ValueType
from kafka_lineage.sources import series, sql_files
from kafka_lineage.sources.admin import interpreter as admin
from kafka_lineage.sources.admin import statements as admin_statements
from kafka_lineage.sources.connect import files as connect_files
from kafka_lineage.sources.connect import interpreter as connect
from kafka_lineage.sources.connect import statements as connect_statements
from kafka_lineage.sources.flink import files as flink_files
from kafka_lineage.sources.flink import interpreter as flink
from kafka_lineage.sources.flink import statements as flink_statements
from kafka_lineage.sources.flink_sql import interpreter as flink_sql
from kafka_lineage.sources.flink_sql import statements as flink_sql_statements
from kafka_lineage.sources.ksqldb import clients as ksqldb_clients
from kafka_lineage.sources.ksqldb import files as ksqldb_files
from kafka_lineage.sources.ksqldb import interpreter as ksqldb
from kafka_lineage.sources.ksqldb import statements as ksqldb_statements
from kafka_lineage.sources.kubernetes import files as kubernetes_files
from kafka_lineage.sources.kubernetes import interpreter as kubernetes
from kafka_lineage.sources.kubernetes import statements as kubernetes_statements
from kafka_lineage.sources.openlineage import files as openlineage_files
from kafka_lineage.sources.openlineage import interpreter as openlineage
from kafka_lineage.sources.openlineage import parts as openlineage_parts
from kafka_lineage.sources.openlineage import statements as openlineage_statements
from kafka_lineage.sources.recogniser import Recogniser
from kafka_lineage.sources.schema_registry import files as schema_registry_files
from kafka_lineage.sources.schema_registry import interpreter as schema_registry
from kafka_lineage.sources.schema_registry import statements as schema_registry_statements
from kafka_lineage.sources.streams import files as streams_files
from kafka_lineage.sources.streams import interpreter as streams
from kafka_lineage.sources.streams import statements as streams_statements


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceType:
    """A kind of system that we learn from, and the parts of its folder that the rest of the program uses."""

    interpret: Interpreter
    value_types: tuple[ValueType, ...]
    """Its statements and gauges. Every answer warns of a stored one that does not fit its type."""
    part_of: Callable[[FactKey], Part | None] | None = None
    """If set, the interpreter runs once for each part, and lists only that part's facts. It may get any by key."""
    lists_client: Callable[[ActivityKey], bool] | None = None
    """Which of the clients' activities it lists. Without this it lists all, and runs again for every one that comes."""
    json_formats: tuple[Recogniser[dict[str, Json]], ...] = ()
    """Offered each JSON object in a file. An outermost array is taken apart first."""
    text_formats: tuple[Recogniser[str], ...] = ()
    """Offered the whole text of a small file, with `\\n` line ends, unless it starts with a JSON object or array."""
    setting: str = ""
    """The field of `Settings`, and of a cluster in `lineage.toml`, that lists the URLs to poll."""
    collector: str = ""
    """The class that polls one URL, as `module:name` in this package. Only polling imports it, and its HTTP client."""


SOURCES = (
    SourceType(interpret=admin.interpret, value_types=admin_statements.VALUE_TYPES, part_of=admin.part_of),
    SourceType(
        interpret=schema_registry.interpret,
        value_types=schema_registry_statements.VALUE_TYPES,
        part_of=schema_registry.part_of,
        json_formats=(schema_registry_files.JSON,),
        setting="schema_registry",
        collector="schema_registry.collector:SchemaRegistryCollector",
    ),
    SourceType(
        interpret=kubernetes.interpret,
        value_types=kubernetes_statements.VALUE_TYPES,
        json_formats=(kubernetes_files.JSON,),
        text_formats=(kubernetes_files.YAML,),
    ),
    # These two name their topics early, for connectors' patterns, and match their own patterns after the connectors.
    SourceType(interpret=flink_sql.name_topics, value_types=()),
    SourceType(interpret=streams.name_topics, value_types=()),
    SourceType(
        interpret=ksqldb.interpret,
        value_types=ksqldb_statements.VALUE_TYPES,
        lists_client=ksqldb_clients.names_a_query,
        json_formats=(ksqldb_files.JSON,),
        text_formats=(sql_files.SQL,),
        setting="ksqldb",
        collector="ksqldb.collector:KsqldbCollector",
    ),
    SourceType(
        interpret=connect.interpret,
        value_types=connect_statements.VALUE_TYPES,
        json_formats=(connect_files.JSON,),
        text_formats=(connect_files.PROPERTIES,),
        setting="connect",
        collector="connect.collector:ConnectCollector",
    ),
    SourceType(
        interpret=flink.interpret,
        value_types=flink_statements.VALUE_TYPES,
        lists_client=flink.is_enumerator,
        json_formats=(flink_files.FLINK_FILES,),
        setting="flink",
        collector="flink.collector:FlinkCollector",
    ),
    SourceType(interpret=flink_sql.interpret, value_types=flink_sql_statements.VALUE_TYPES),
    SourceType(
        interpret=streams.interpret, value_types=streams_statements.VALUE_TYPES, text_formats=(streams_files.TOPOLOGY,)
    ),
    SourceType(interpret=series.interpret, value_types=(), part_of=series.part_of),
    SourceType(interpret=openlineage.describe_datasets, value_types=(), part_of=openlineage_parts.dataset_of),
    SourceType(
        interpret=openlineage.define_jobs,
        part_of=openlineage_parts.job_of,
        value_types=openlineage_statements.VALUE_TYPES,
        json_formats=(openlineage_files.OPENLINEAGE_EVENTS,),
    ),
)
"""In the order that their interpreters run: each sees the topics and fields that earlier ones found."""

JSON_FORMATS = sorted((each for source in SOURCES for each in source.json_formats), key=lambda each: each.turn)
TEXT_FORMATS = sorted((each for source in SOURCES for each in source.text_formats), key=lambda each: each.turn)
COLLECTORS = dict(sorted((source.setting, source.collector) for source in SOURCES if source.setting))
"""By the setting that lists their URLs."""
