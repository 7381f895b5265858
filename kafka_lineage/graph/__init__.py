"""The graph: one structure for all of history, which a snapshot reads as of a moment."""
