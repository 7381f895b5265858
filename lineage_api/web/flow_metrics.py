"""The metrics that are worked out from the graph, and so cost a question."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from kafka_lineage.questions.flow_metrics import FLOW_LABELS, FlowSample
from kafka_lineage.times import SECOND


class FlowMetrics(Collector):
    """One scrape's samples of each flow."""

    def __init__(self, samples: dict[tuple[str, ...], FlowSample], omitted: int) -> None:
        self._samples = samples
        self._omitted = omitted

    def collect(self) -> Iterator[Metric]:
        seen = GaugeMetricFamily(
            "lineage_flow_last_seen_timestamp_seconds", "When a flow was last seen.", labels=FLOW_LABELS
        )
        lag = GaugeMetricFamily("lineage_flow_lag_records", "How far a reader's groups are behind.", labels=FLOW_LABELS)
        for labels, sample in self._samples.items():
            seen.add_metric(labels, sample.last_seen / SECOND)
            if sample.lag is not None:
                lag.add_metric(labels, sample.lag)
        yield from (seen, lag)
        yield GaugeMetricFamily("lineage_flows_omitted", "Flows past LINEAGE_FLOW_METRICS.", self._omitted)
