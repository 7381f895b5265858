"""Run by the Python that has pyspark: the listener's jar, then a folder that holds `lake` and gets `events.jsonl`."""

import sys

from pyspark.sql import SparkSession

jar, folder = sys.argv[1:]
spark = (
    SparkSession.builder.master("local[1]")
    .appName("sales_report")
    .config("spark.driver.extraClassPath", jar)
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.sql.warehouse.dir", f"{folder}/warehouse")
    .config("spark.extraListeners", "io.openlineage.spark.agent.OpenLineageSparkListener")
    .config("spark.openlineage.transport.type", "file")
    .config("spark.openlineage.transport.location", f"{folder}/events.jsonl")
    .getOrCreate()
)
topics = f"{folder}/lake/topics"
for output, source in {
    "whole": f"{topics}/sales",
    "one_day": f"{topics}/sales/year=2026/month=01/day=05",
    "one_file": f"{topics}/sales/year=2026/month=01/day=04/sales+0+0000000000.json",
    "by_glob": f"{topics}/sales/year=2026/*/*",
    "refunds": f"{topics}/refunds",
}.items():
    spark.read.schema("shop string, total long").json(source).write.json(f"{folder}/marts/{output}")
spark.read.json(f"{topics}/sales").groupBy("shop").sum("total").toDF("shop", "total").write.saveAsTable("totals")
spark.table("totals").write.json(f"{folder}/marts/from_table")
spark.stop()
