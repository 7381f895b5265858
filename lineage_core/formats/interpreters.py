"""The interpreters, in the order that they run: each sees the topics and fields that earlier ones found."""

from lineage_core.definitions import Interpreter
from lineage_core.formats import cluster
from lineage_core.formats.connect import interpreter as connect
from lineage_core.formats.flink import interpret as flink
from lineage_core.formats.ksql import interpreter as ksql
from lineage_core.formats.openlineage import interpret as openlineage
from lineage_core.formats.schemas import interpreter as schemas

INTERPRETERS: tuple[Interpreter, ...] = (
    cluster.interpret,
    schemas.interpret,
    ksql.interpret,
    connect.interpret,
    flink.interpret,
    openlineage.interpret,
)
