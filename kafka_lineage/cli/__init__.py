"""The `kafka-lineage` command, one module per subcommand."""
