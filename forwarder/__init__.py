"""The Faust app that routes audit events into the fetch, produce, facts and dead-letter topics."""
