"""The demo's two connectors, which have nothing behind them."""

from kafka_lineage.sources.connect.families import datagen
from kafka_lineage.sources.connect.family import Family, SinkPlan

FAMILIES = (
    Family(classes=("io.kafkalineage.demo.TradeSourceConnector",), keys="", source=datagen.source),
    Family(classes=("io.kafkalineage.demo.ArchiveSinkConnector",), keys="", sink=lambda _: SinkPlan()),
)
