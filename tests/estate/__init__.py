"""An estate of real applications with known flows, the script that records it, and the scoring of a graph of it."""
