# Turns docker-compose.yml into a stack with no Confluent or Elastic software: ./start.sh --open-source
# Its own name gives it volumes of its own.
name: kafka-lineage-open-source

x-left-out: &left-out
  profiles: [confluent]

services:
  broker:
    build: {target: kafka}
    command: !reset null
    environment:
      KAFKA_SUPER_USERS: User:broker;User:admin;User:ANONYMOUS
      KAFKA_AUTHORIZER_CLASS_NAME: io.kafkalineage.audit.AuditingAuthorizer
      KAFKA_LINEAGE_AUDIT_SERVICES_PRINCIPAL: User:lineage
      KAFKA_LINEAGE_AUDIT_CLIENT_BOOTSTRAP_SERVERS: broker:9092
      KAFKA_LINEAGE_AUDIT_CLIENT_SECURITY_PROTOCOL: SASL_PLAINTEXT
      KAFKA_LINEAGE_AUDIT_CLIENT_SASL_MECHANISM: PLAIN
      KAFKA_LINEAGE_AUDIT_CLIENT_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="broker" password="broker-secret";
      KAFKA_CONFLUENT_AUTHORIZER_ACCESS_RULE_PROVIDERS: !reset null
      KAFKA_CONFLUENT_SECURITY_EVENT_LOGGER_EXPORTER_KAFKA_TOPIC_REPLICAS: !reset null
      KAFKA_CONFLUENT_LICENSE_TOPIC_REPLICATION_FACTOR: !reset null
      KAFKA_CONFLUENT_CLUSTER_LINK_METADATA_TOPIC_REPLICATION_FACTOR: !reset null
      KAFKA_CONFLUENT_BALANCER_ENABLE: !reset null

  topics-init:
    command: [python, -m, demo.compose, topics, --bootstrap-server=broker:9092]

  api:
    environment:
      LINEAGE_KSQLDB: !reset null
      LINEAGE_SCHEMA_REGISTRY: !reset null

  connect:
    build: {target: kafka}
    mem_limit: 1g
    command: [/opt/kafka/bin/connect-distributed.sh, /etc/connect.properties]
    environment: !override {KAFKA_HEAP_OPTS: -Xmx384m}
    depends_on: !override
      topics-init: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8083/health"]

  demo-init:
    command: [python, -m, demo.compose, pipeline, --connect=http://connect:8083]
    depends_on: !override
      connect: {condition: service_healthy}

  schema-registry: *left-out
  ksqldb: *left-out
  ksqldb-cli: *left-out
  elasticsearch: *left-out
  control-center: *left-out
