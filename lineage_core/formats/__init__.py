"""Outside formats: each becomes facts on the way in, and definitions when the graph is made."""
