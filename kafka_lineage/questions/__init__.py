"""Each question is a function of a graph and a scope."""
