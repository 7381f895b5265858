# Example Prometheus rules. They expect every service to be scraped under the job name kafka-lineage.
groups:
  - name: kafka-lineage
    rules:
      - alert: LineageServiceDown
        expr: up{job="kafka-lineage"} == 0
        for: 3m
        annotations:
          summary: "{{ $labels.instance }} does not answer. The last line of its log names the cause."
      - alert: LineageServiceStalled
        expr: lineage_stalled_seconds > 60
        annotations:
          summary: "{{ $labels.instance }} makes no progress. Check its way to the brokers."
      - alert: LineageFallingBehind
        expr: sum by (reader) (lineage_lag_records) > 500000
        for: 10m
        annotations:
          summary: "{{ $labels.reader }} is behind. Add an instance before retention overtakes it."
      - alert: LineageAuditFeedSilent
        expr: time() - max by (topic) (lineage_newest_record_timestamp_seconds{topic=~".*audit.*"}) > 600
        for: 5m
        annotations:
          summary: "Nothing recent has come from {{ $labels.topic }}. Run kafka-lineage doctor."
      - alert: LineageInputLost
        expr: increase(lineage_records_lost_total[1h]) > 0 or (lineage_records_lost_total > 0 unless lineage_records_lost_total offset 1h)
        annotations:
          summary: "Records of {{ $labels.topic }} were deleted unread, so the graph may miss flows."
      - alert: LineageDeadLetters
        expr: increase(lineage_dead_letters_total[15m]) > 100
        annotations:
          summary: "Input from {{ $labels.topic }} is being set aside. Run kafka-lineage dead-letters."
