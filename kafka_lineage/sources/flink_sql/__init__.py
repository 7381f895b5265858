"""Flink jobs, from files of Flink SQL."""
