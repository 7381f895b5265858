"""The bridge from OpenLineage to Spline."""
