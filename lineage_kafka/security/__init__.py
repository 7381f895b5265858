"""From Java client properties to clients that can sign in, and from their failures to remedies.

Importing this loads no Kafka client; `lineage_kafka.security.preflight` does.
"""

from lineage_kafka.security.connection import Connection
from lineage_kafka.security.errors import SetupError

__all__ = ["Connection", "SetupError"]
