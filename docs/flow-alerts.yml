# Example Prometheus rules for the metrics of each flow. They need LINEAGE_FLOW_METRICS.
groups:
  - name: kafka-lineage-flows
    rules:
      - alert: InvoicesNotWritten
        # A silent audit feed says nothing about the topic.
        expr: >-
          time() - max by (cluster, topic) (lineage_flow_last_seen_timestamp_seconds{topic="invoices", direction="write"}) > 26 * 3600
          unless on () lineage_source_up{kind="audit"} == 0
        annotations:
          summary: "Nothing has written {{ $labels.topic }} for over a day."
      - alert: ReaderFallingBehind
        expr: max by (cluster, topic, application, owner) (lineage_flow_lag_records) > 100000
        for: 15m
        annotations:
          summary: "{{ $labels.application }} is {{ $value }} records behind on {{ $labels.topic }}."
      - alert: FlowMetricsIncomplete
        expr: lineage_flows_omitted > 0
        for: 1h
        annotations:
          summary: "{{ $value }} flows have no metrics. Raise LINEAGE_FLOW_METRICS."
