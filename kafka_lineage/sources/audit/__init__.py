"""Broker audit events, in every dialect."""

from kafka_lineage.sources.audit.confluent import unwrap_binary
from kafka_lineage.sources.audit.deduplicator import Folder, Rejected
from kafka_lineage.sources.audit.dialects import looks_like_audit

__all__ = ["Folder", "Rejected", "looks_like_audit", "unwrap_binary"]
