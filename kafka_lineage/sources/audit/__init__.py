"""Broker audit events, in every dialect."""

from kafka_lineage.sources.audit.confluent import unwrap_binary
from kafka_lineage.sources.audit.deduplicator import AuditDeduplicator, Rejected
from kafka_lineage.sources.audit.dialects import looks_like_audit

__all__ = ["AuditDeduplicator", "Rejected", "looks_like_audit", "unwrap_binary"]
