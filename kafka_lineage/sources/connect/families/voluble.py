"""Voluble, which makes its records up. Its topics are in the names of its settings: `genv.<topic>.<field>.with`."""

from kafka_lineage.sources.connect.family import Connector, ConnectorFamily, SourcePlan, Stream

_GENERATORS = ("genk", "genkp", "genv", "genvp")


def source(connector: Connector) -> SourcePlan:
    keys = (key.split(".") for key in connector.settings)
    topics = {key[1] for key in keys if key[0] in _GENERATORS and len(key) > 2}
    return SourcePlan([Stream(None, topic) for topic in sorted(topics)])


FAMILIES = (
    ConnectorFamily(
        classes=("io.mdrogalis.voluble.VolubleSourceConnector",),
        keys="",
        presence=" ".join(f"{generator}.*" for generator in _GENERATORS),
        source=source,
    ),
)
