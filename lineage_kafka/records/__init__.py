"""Facts and sightings as Avro records. docs/topics.md describes the format."""

from lineage_kafka.records.codec import RecordCodec

__all__ = ["RecordCodec"]
