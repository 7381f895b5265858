"""Each system that we learn from has a folder here: its statements, its interpreter and its collector."""
