"""The demo's two connectors, which have nothing behind them."""

from lineage_core.formats.connect.families import datagen
from lineage_core.formats.connect.family import Family, Sink

FAMILIES = (
    Family(classes=("io.kafkalineage.demo.TradeSourceConnector",), keys="", source=datagen.source),
    Family(classes=("io.kafkalineage.demo.ArchiveSinkConnector",), keys="", sink=lambda _: Sink()),
)
