"""What tests and benchmarks both need: real brokers and services to run, and generated inputs with known answers."""
