"""Runs the collectors that the settings name."""
