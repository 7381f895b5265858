"""Runs where the job is built: stand-ins for PyFlink's streams, which carry `(id, value)` pairs."""
