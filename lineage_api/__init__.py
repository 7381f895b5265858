"""The aggregator, the collectors, the web API, the Spline bridge and the Flink trace store."""
