"""Which clients make one application. Stems are made on the way in; all else is decided with the graph."""
