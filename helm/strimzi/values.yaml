# The chart's values for the Kafka and the users beside this file. Install it in their namespace.
kafka:
  bootstrapServers: my-cluster-kafka-bootstrap.kafka.svc:9094
settings:
  KAFKA_SECURITY_PROTOCOL: SASL_SSL
  KAFKA_SASL_MECHANISM: SCRAM-SHA-512
# Strimzi makes both Secrets.
secretSettings:
  KAFKA_SASL_JAAS_CONFIG: {name: lineage, key: sasl.jaas.config}
  KAFKA_SSL_TRUSTSTORE_CERTIFICATES: {name: my-cluster-cluster-ca-cert, key: ca.crt}
