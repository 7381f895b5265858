# Strimzi's broker image with the audit plugin. Build it in the folder that holds a release's jar.
# The two versions must be those of your operator and of your Kafka resource.
ARG STRIMZI_VERSION=1.2.0
ARG KAFKA_VERSION=4.3.1
FROM quay.io/strimzi/kafka:${STRIMZI_VERSION}-kafka-${KAFKA_VERSION}
COPY --chmod=644 kafka-lineage-audit-plugin-*.jar /opt/kafka/libs/
USER 1001
