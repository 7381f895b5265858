"""Shows a job that has a new name for each run as one node. The stored facts keep every name."""
