"""Which clients make one application, and which names mean one dataset."""
