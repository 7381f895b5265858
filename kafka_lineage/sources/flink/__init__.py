"""What Flink's REST API and our tracers say of a job."""
