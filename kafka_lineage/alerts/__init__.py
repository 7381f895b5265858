"""The event feed, and the webhooks that it calls. `questions/events.py` finds the events."""
