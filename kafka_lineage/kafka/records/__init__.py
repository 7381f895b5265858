"""Facts and activity deltas as Avro records. docs/topics.md describes the format."""

from kafka_lineage.kafka.records.codec import RecordCodec

__all__ = ["RecordCodec"]
