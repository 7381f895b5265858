"""Broker audit events, in every dialect."""

from lineage_core.formats.audit.confluent import unwrap_binary
from lineage_core.formats.audit.dialects import looks_like_audit
from lineage_core.formats.audit.folder import Folder, Rejected

__all__ = ["Folder", "Rejected", "looks_like_audit", "unwrap_binary"]
