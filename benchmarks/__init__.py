"""One script for each subject: `python -m benchmarks.<subject> [--quick]`."""
