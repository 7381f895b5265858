# The demo on Confluent Platform. ./start.sh runs it; docs/docker.md describes it.
# A service named *-init has work that ends. The passwords are public, so every port is on loopback.
# Each JVM's limit is at least 2.5 times its heap, as much of its memory lies outside that.
name: kafka-lineage

x-build: &build
  context: .
  dockerfile: docker/Dockerfile
  network: ${LINEAGE_BUILD_NETWORK:-default}

x-health: &health
  interval: 5s
  timeout: 10s
  start_period: 5m
  retries: 12

x-ours: &ours
  build: {<<: *build, target: lineage}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  mem_limit: 512m
  depends_on:
    topics-init: {condition: service_completed_successfully}
  healthcheck:
    <<: *health
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]

x-our-settings: &our-settings
  KAFKA_BOOTSTRAP_SERVERS: broker:9092
  KAFKA_SECURITY_PROTOCOL: SASL_PLAINTEXT
  KAFKA_SASL_MECHANISM: PLAIN
  KAFKA_SASL_JAAS_CONFIG: >-
    org.apache.kafka.common.security.plain.PlainLoginModule required username="lineage" password="lineage-secret";

x-worker-settings: &worker-settings
  <<: *our-settings
  LINEAGE_METRICS_PORT: 8080

x-demo-settings: &demo-settings
  LINEAGE_DEMO_FLINK: ${LINEAGE_DEMO_FLINK:-}

x-demo: &demo
  build: {<<: *build, target: demo}
  init: true
  mem_limit: 256m

# Spline's images, and the ArangoDB that it needs, are not made for Arm.
x-spline: &spline
  profiles: [spline]
  platform: linux/amd64

x-tomcat: &tomcat
  <<: *spline
  mem_limit: 1g
  healthcheck:
    <<: *health
    test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/8080"]

services:
  broker:
    build: {<<: *build, target: confluent-broker}
    mem_limit: 3g
    stop_grace_period: 30s
    ports: ["127.0.0.1:${DEMO_KAFKA_PORT:-19094}:19094"]
    volumes: ["broker:/var/lib/kafka/data"]
    # Without its routes the broker would audit no read or write, so it must not start.
    command:
      - bash
      - -c
      - >-
        routes=$$(tr -d ' \r\n' </etc/audit-routes.json) &&
        KAFKA_CONFLUENT_SECURITY_EVENT_ROUTER_CONFIG=$$routes exec /etc/confluent/docker/run
    environment:
      CLUSTER_ID: kafka-lineage-demo-00A
      KAFKA_HEAP_OPTS: -Xms256m -Xmx1g
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_RETENTION_HOURS: 24
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INTERNAL://0.0.0.0:9092,HOST://0.0.0.0:19094,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://broker:9092,HOST://127.0.0.1:${DEMO_KAFKA_PORT:-19094}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:SASL_PLAINTEXT,HOST:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_INTERNAL_PLAIN_SASL_JAAS_CONFIG: &accounts >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="broker" password="broker-secret"
        user_broker="broker-secret"
        user_admin="admin-secret"
        user_schema-registry="schema-registry-secret"
        user_ksqldb="ksqldb-secret"
        user_control-center="control-center-secret"
        user_spline="spline-secret"
        user_connect="connect-secret"
        user_lineage="lineage-secret"
        user_visitor="visitor-secret"
        user_intern="intern-secret"
        user_trade-splitter="trade-splitter-secret"
        user_portfolio-tracker="portfolio-tracker-secret"
        user_bargain-watch="bargain-watch-secret"
        user_risk-checker="risk-checker-secret"
        user_fraud-detection="fraud-detection-secret"
        user_card-tills="card-tills-secret";
      KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG: *accounts
      # Only the controller's listener, which nothing outside this container can reach, has anonymous users.
      KAFKA_SUPER_USERS: User:broker;User:admin;User:ANONYMOUS;User:schema-registry;User:ksqldb;User:control-center
      KAFKA_AUTHORIZER_CLASS_NAME: io.confluent.kafka.security.authorizer.ConfluentServerAuthorizer
      KAFKA_CONFLUENT_AUTHORIZER_ACCESS_RULE_PROVIDERS: KRAFT_ACL
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_DEFAULT_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_CONFLUENT_SECURITY_EVENT_LOGGER_EXPORTER_KAFKA_TOPIC_REPLICAS: 1
      KAFKA_CONFLUENT_LICENSE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_CONFLUENT_CLUSTER_LINK_METADATA_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_CONFLUENT_BALANCER_ENABLE: "false"
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]

  topics-init:
    <<: *demo
    command: [python, -m, demo.compose, topics, --bootstrap-server=broker:9092, --confluent]
    environment: *demo-settings
    depends_on:
      broker: {condition: service_healthy}

  forwarder:
    <<: *ours
    command: [forwarder]
    environment: *worker-settings

  aggregator:
    <<: *ours
    command: [aggregator]
    environment: *worker-settings
    volumes: ["aggregator:/var/lib/lineage"]

  api:
    <<: *ours
    command: [api]
    ports: ["127.0.0.1:${DEMO_API_PORT:-8080}:8080"]
    volumes: ["api:/var/lib/lineage", "traces:/var/lib/traces:ro"]
    environment:
      <<: *our-settings
      LINEAGE_ALLOWED_HOSTS: localhost,api,ui
      LINEAGE_CONNECT: http://connect:8083
      LINEAGE_KSQLDB: http://ksqldb:8088
      LINEAGE_SCHEMA_REGISTRY: http://schema-registry:8081
      LINEAGE_FLINK: ${LINEAGE_DEMO_FLINK:-}
      LINEAGE_TRACE_FOLDER: /var/lib/traces

  ui:
    build: {<<: *build, target: proxy}
    mem_limit: 64m
    ports: ["127.0.0.1:${DEMO_PAGE_PORT:-80}:8080"]
    depends_on:
      api: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]

  trade-splitter:
    build: {<<: *build, target: kafka}
    mem_limit: 384m
    command: [/opt/kafka/bin/kafka-run-class.sh, io.kafkalineage.demo.TradeSplitter, /etc/trade-splitter.properties]
    environment: {KAFKA_HEAP_OPTS: -Xmx128m}
    depends_on:
      topics-init: {condition: service_completed_successfully}

  clients:
    <<: *demo
    command: [python, -m, demo.clients, --bootstrap-server=broker:9092]
    environment: *demo-settings
    depends_on:
      topics-init: {condition: service_completed_successfully}

  schema-registry:
    image: confluentinc/cp-schema-registry:7.9.9
    mem_limit: 768m
    ports: ["127.0.0.1:8081:8081"]
    environment:
      SCHEMA_REGISTRY_HEAP_OPTS: -Xmx256m
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: SASL_PLAINTEXT://broker:9092
      SCHEMA_REGISTRY_KAFKASTORE_SECURITY_PROTOCOL: SASL_PLAINTEXT
      SCHEMA_REGISTRY_KAFKASTORE_SASL_MECHANISM: PLAIN
      SCHEMA_REGISTRY_KAFKASTORE_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="schema-registry" password="schema-registry-secret";
    depends_on:
      broker: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:8081/subjects"]

  connect:
    build: {<<: *build, target: connect}
    mem_limit: 2g
    ports: ["127.0.0.1:${DEMO_CONNECT_PORT:-8083}:8083"]
    environment:
      KAFKA_HEAP_OPTS: -Xms256m -Xmx768m
      CONNECT_BOOTSTRAP_SERVERS: broker:9092
      CONNECT_GROUP_ID: connect-cluster
      CONNECT_REST_ADVERTISED_HOST_NAME: connect
      CONNECT_PLUGIN_PATH: /usr/share/confluent-hub-components
      CONNECT_KEY_CONVERTER: org.apache.kafka.connect.storage.StringConverter
      CONNECT_VALUE_CONVERTER: io.confluent.connect.avro.AvroConverter
      CONNECT_VALUE_CONVERTER_SCHEMA_REGISTRY_URL: http://schema-registry:8081
      CONNECT_CONFIG_STORAGE_TOPIC: connect-cluster-configs
      CONNECT_CONFIG_STORAGE_REPLICATION_FACTOR: 1
      CONNECT_OFFSET_STORAGE_TOPIC: connect-cluster-offsets
      CONNECT_OFFSET_STORAGE_REPLICATION_FACTOR: 1
      CONNECT_STATUS_STORAGE_TOPIC: connect-cluster-status
      CONNECT_STATUS_STORAGE_REPLICATION_FACTOR: 1
      CONNECT_SECURITY_PROTOCOL: SASL_PLAINTEXT
      CONNECT_SASL_MECHANISM: PLAIN
      CONNECT_SASL_JAAS_CONFIG: &connect-login >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="connect" password="connect-secret";
      CONNECT_PRODUCER_SECURITY_PROTOCOL: SASL_PLAINTEXT
      CONNECT_PRODUCER_SASL_MECHANISM: PLAIN
      CONNECT_PRODUCER_SASL_JAAS_CONFIG: *connect-login
      CONNECT_CONSUMER_SECURITY_PROTOCOL: SASL_PLAINTEXT
      CONNECT_CONSUMER_SASL_MECHANISM: PLAIN
      CONNECT_CONSUMER_SASL_JAAS_CONFIG: *connect-login
      # The ActiveMQ connectors keep their licence in a topic.
      CONNECT_CONFLUENT_TOPIC_BOOTSTRAP_SERVERS: broker:9092
      CONNECT_CONFLUENT_TOPIC_REPLICATION_FACTOR: 1
      CONNECT_CONFLUENT_TOPIC_SECURITY_PROTOCOL: SASL_PLAINTEXT
      CONNECT_CONFLUENT_TOPIC_SASL_MECHANISM: PLAIN
      CONNECT_CONFLUENT_TOPIC_SASL_JAAS_CONFIG: *connect-login
    depends_on:
      topics-init: {condition: service_completed_successfully}
      schema-registry: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:8083/connectors"]

  ksqldb:
    image: confluentinc/cp-ksqldb-server:7.9.9
    mem_limit: 2g
    ports: ["127.0.0.1:8088:8088"]
    environment:
      KSQL_HEAP_OPTS: -Xmx640m
      KSQL_LISTENERS: http://0.0.0.0:8088
      KSQL_BOOTSTRAP_SERVERS: broker:9092
      KSQL_KSQL_SCHEMA_REGISTRY_URL: http://schema-registry:8081
      KSQL_KSQL_CONNECT_URL: http://connect:8083
      KSQL_KSQL_LOGGING_PROCESSING_TOPIC_REPLICATION_FACTOR: 1
      KSQL_SECURITY_PROTOCOL: SASL_PLAINTEXT
      KSQL_SASL_MECHANISM: PLAIN
      KSQL_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="ksqldb" password="ksqldb-secret";
    depends_on:
      schema-registry: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:8088/info"]

  ksqldb-cli:
    image: confluentinc/cp-ksqldb-cli:7.9.9
    mem_limit: 512m
    init: true
    entrypoint: [sleep, infinity]
    depends_on:
      ksqldb: {condition: service_healthy}

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.4
    mem_limit: 2g
    ports: ["127.0.0.1:9200:9200", "127.0.0.1:9300:9300"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    environment:
      ES_JAVA_OPTS: -Xms512m -Xmx512m
      discovery.type: single-node
      xpack.security.enabled: "false"
      xpack.ml.enabled: "false"
      cluster.routing.allocation.disk.threshold_enabled: "false"
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]

  control-center:
    image: confluentinc/cp-enterprise-control-center:7.9.9
    mem_limit: 2560m
    ports: ["127.0.0.1:9021:9021"]
    environment:
      CONTROL_CENTER_HEAP_OPTS: -Xmx768m
      # The brokers report no metrics, and without them it needs far less memory.
      CONTROL_CENTER_MODE_ENABLE: management
      CONTROL_CENTER_BOOTSTRAP_SERVERS: broker:9092
      CONTROL_CENTER_REPLICATION_FACTOR: 1
      CONTROL_CENTER_INTERNAL_TOPICS_PARTITIONS: 1
      CONTROL_CENTER_SCHEMA_REGISTRY_URL: http://schema-registry:8081
      CONTROL_CENTER_CONNECT_DEMO_CLUSTER: http://connect:8083
      CONTROL_CENTER_CONNECT_HEALTHCHECK_ENDPOINT: /connectors
      CONTROL_CENTER_KSQL_DEMO_URL: http://ksqldb:8088
      CONTROL_CENTER_KSQL_DEMO_ADVERTISED_URL: http://localhost:8088
      CONTROL_CENTER_STREAMS_SECURITY_PROTOCOL: SASL_PLAINTEXT
      CONTROL_CENTER_STREAMS_SASL_MECHANISM: PLAIN
      CONTROL_CENTER_STREAMS_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="control-center" password="control-center-secret";
    depends_on:
      connect: {condition: service_healthy}
      ksqldb: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, -o, /dev/null, "http://127.0.0.1:9021"]

  demo-init:
    <<: *demo
    command: [python, -m, demo.compose, pipeline, --connect=http://connect:8083, --ksqldb=http://ksqldb:8088]
    depends_on:
      connect: {condition: service_healthy}
      ksqldb: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}

  flink:
    profiles: [flink]
    build: {<<: *build, target: flink}
    # PyFlink has no wheel for Linux on Arm.
    platform: linux/amd64
    init: true
    mem_limit: 3g
    stop_grace_period: 30s
    ports: ["127.0.0.1:${DEMO_FLINK_PORT:-8082}:8082"]
    volumes: ["traces:/var/lib/traces"]
    command:
      - python
      - -m
      - demo.flink
      - --bootstrap-server=broker:9092
      - --connector=flink-sql-connector-kafka.jar
      - --traces=/var/lib/traces
      - --rest-host=0.0.0.0
    environment:
      JAVA_TOOL_OPTIONS: -Xmx1g
      FRAUD_JOB_LOGIN: fraud-detection:fraud-detection-secret
      FRAUD_TILLS_LOGIN: card-tills:card-tills-secret
    depends_on:
      topics-init: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8082/overview')"]

  spline-bridge:
    <<: *ours
    profiles: [spline]
    command: [spline]
    environment: *worker-settings
    volumes: ["spline-bridge:/var/lib/lineage"]

  arangodb:
    <<: *spline
    image: arangodb:3.9.6
    mem_limit: 768m
    volumes: ["arangodb:/var/lib/arangodb3"]
    environment:
      ARANGO_NO_AUTH: 1
      ARANGODB_OVERRIDE_DETECTED_TOTAL_MEMORY: 512M
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8529/_admin/server/availability"]

  spline-init:
    <<: *spline
    image: absaoss/spline-admin:0.7.7
    mem_limit: 512m
    # -s skips a database that exists.
    entrypoint: [java, -jar, admin.jar, db-init, "arangodb://arangodb/spline", -s]
    depends_on:
      arangodb: {condition: service_healthy}

  spline-gateway:
    <<: *tomcat
    image: absaoss/spline-kafka-server:0.7.7
    configs: [{source: spline-jaas, target: /etc/spline-jaas.conf}]
    environment:
      SPLINE_DATABASE_CONNECTION_URL: arangodb://arangodb/spline
      CATALINA_OPTS: >-
        -Xmx384m
        -Djava.security.auth.login.config=/etc/spline-jaas.conf
        -Dspline.kafka.topic=spline-lineage-topic
        -Dspline.kafka.consumer.bootstrap.servers=broker:9092
        -Dspline.kafka.consumer.group.id=spline
        -Dspline.kafka.consumer.auto.offset.reset=earliest
        -Dspline.kafka.consumer.security.protocol=SASL_PLAINTEXT
        -Dspline.kafka.consumer.sasl.mechanism=PLAIN
    depends_on:
      spline-init: {condition: service_completed_successfully}
      spline-bridge: {condition: service_healthy}

  spline-api:
    <<: *tomcat
    image: absaoss/spline-rest-server:0.7.7
    ports: ["127.0.0.1:9091:8080"]
    environment:
      SPLINE_DATABASE_CONNECTION_URL: arangodb://arangodb/spline
      CATALINA_OPTS: -Xmx384m
    depends_on:
      spline-init: {condition: service_completed_successfully}

  spline-ui:
    <<: *tomcat
    image: absaoss/spline-web-ui:0.7.4
    ports: ["127.0.0.1:9090:8080"]
    environment:
      # The browser calls this, not the container.
      SPLINE_CONSUMER_URL: http://localhost:9091/consumer
      CATALINA_OPTS: -Xmx192m
    depends_on:
      spline-api: {condition: service_healthy}

configs:
  spline-jaas:
    content: |
      KafkaClient {
        org.apache.kafka.common.security.plain.PlainLoginModule required username="spline" password="spline-secret";
      };

volumes:
  aggregator:
  api:
  arangodb:
  broker:
  elasticsearch:
  spline-bridge:
  traces:
