"""The graph: one structure for all of history, which a view reads as of a moment."""
