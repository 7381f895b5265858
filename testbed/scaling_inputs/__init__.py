"""Input for every reader at any size. Importing a module adds its cases."""

from testbed.scaling_inputs import audit, connect, flink, ksqldb, openlineage, own, schemas
from testbed.scaling_inputs.sample import CASES, NOW, Case, Sample

__all__ = ["CASES", "NOW", "Case", "Sample", "audit", "connect", "flink", "ksqldb", "openlineage", "own", "schemas"]
