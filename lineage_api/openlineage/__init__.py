"""OpenLineage over HTTP: taking events in, and sending ours out."""
