"""Names of tables, buckets and files, and when two of them are one dataset.

A source names a dataset with `spelling` and `databases`, in the form that OpenLineage gives for its system. The graph
then makes one node of the names that have one `key_of`, and joins by a doubt those that `namesakes` finds.
"""

from kafka_lineage.identity.datasets.databases import Database, jdbc_database, snowflake_namespace, split_name
from kafka_lineage.identity.datasets.spelling import dataset, location, namespace

__all__ = ["Database", "dataset", "jdbc_database", "location", "namespace", "snowflake_namespace", "split_name"]
