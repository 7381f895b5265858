"""The Faust aggregator, and the web app."""
