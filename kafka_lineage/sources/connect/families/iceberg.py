"""Apache Iceberg's sink, which sends every topic to every table unless a field of each record chooses."""

from kafka_lineage.definitions import Claim, Ref
from kafka_lineage.sources.connect.family import Connector, ConnectorFamily, SinkPlan


def sink(connector: Connector) -> SinkPlan:
    uri = connector.get("iceberg.catalog.uri")
    if uri or not (warehouse := connector.get("iceberg.catalog.warehouse")):
        space = connector.server("hive" if uri.startswith("thrift:") else "iceberg", "iceberg.catalog.uri")
    else:
        space = warehouse.rstrip("/")
    tables = connector.items("iceberg.tables")
    field = connector.get("iceberg.tables.route-field")
    if connector.flag("iceberg.tables.dynamic-enabled"):
        connector.note(f"The field {field} of each record names its table, so its tables are not known.")
        tables = []
    elif field:
        connector.note(f"The field {field} of each record chooses among its tables, so any topic may feed any of them.")
        tables = [table for table in tables if connector.get(f"iceberg.table.{table}.route-regex")]
    else:
        connector.required("iceberg.tables")
    control_group = connector.get("iceberg.control.group-id", default=f"cg-control-{connector.name}")
    return SinkPlan(
        lambda _: [Ref("dataset", space, table) for table in tables],
        plumbing=[connector.get("iceberg.control.topic", default="control-iceberg")],
        claims=[Claim("group", control_group), Claim("group", f"connect-{connector.name}-coord")],
    )


FAMILIES = (
    ConnectorFamily(
        classes=("org.apache.iceberg.connect.IcebergSinkConnector", "io.tabular.iceberg.connect.IcebergSinkConnector"),
        keys="""iceberg.tables iceberg.tables.route-field iceberg.table.*.route-regex
            iceberg.control.topic iceberg.control.group-id iceberg.catalog iceberg.catalog.type""",
        naming="iceberg.tables.dynamic-enabled",
        urls="iceberg.catalog.uri iceberg.catalog.warehouse",
        sink=sink,
    ),
)
