"""What the services share: settings, client security, Avro, topic creation and the batch path."""
