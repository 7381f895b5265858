"""The interpreters, in the order that they run: each sees the topics and fields that earlier ones found."""

from kafka_lineage.definitions import Interpreter
from kafka_lineage.sources.admin import statements as cluster
from kafka_lineage.sources.connect import interpreter as connect
from kafka_lineage.sources.flink import interpreter as flink
from kafka_lineage.sources.ksqldb import interpreter as ksql
from kafka_lineage.sources.openlineage import interpreter as openlineage
from kafka_lineage.sources.schema_registry import interpreter as schemas

INTERPRETERS: tuple[Interpreter, ...] = (
    cluster.interpret,
    schemas.interpret,
    ksql.interpret,
    connect.interpret,
    flink.interpret,
    openlineage.interpret,
)
