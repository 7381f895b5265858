"""Runs on the workers: follows each call of user code, and writes its events."""
