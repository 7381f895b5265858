"""The metrics of the Kafka services. docs/operations.md lists them, and a test keeps the two alike."""

from prometheus_client import Counter, Gauge

RECORDS_READ = Counter("lineage_records_read", "Records taken from an input topic.", ["topic"])
RECORDS_SENT = Counter("lineage_records_sent", "Records that the broker has acknowledged.", ["topic"])
RECORDS_LOST = Counter("lineage_records_lost", "Records that the broker deleted before they were read.", ["topic"])
DEAD_LETTERS = Counter("lineage_dead_letters", "Records that could not be understood, by their origin.", ["topic"])
LAG = Gauge("lineage_lag_records", "Records waiting to be read.", ["reader", "topic", "partition"])
NEWEST_RECORD = Gauge("lineage_newest_record_timestamp_seconds", "The time of the record last read.", ["topic"])
STALLED = Gauge("lineage_stalled_seconds", "Time since the service last did work, or found none to do.")
FACTS_EXPIRED = Counter("lineage_facts_expired", "Facts deleted for their age.")
FACTS_REPAIRED = Counter("lineage_facts_repaired", "Facts written again after a former owner's late write.")
