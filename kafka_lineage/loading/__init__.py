"""Turns SOURCEs into answers, for the command and for Python alike. Nothing here prints."""
