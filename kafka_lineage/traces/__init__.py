"""The index of Flink traces, and the questions that it answers."""
