"""One module for each kind of connector. Any module here that has a tuple `FAMILIES` is found."""
