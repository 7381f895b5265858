# Build from the repository's root: docker build --file docker/Dockerfile --tag kafka-lineage .
# The last stage is the product. The others that docker-compose.yml names are for the demo.

FROM node:22.20.0-bookworm-slim AS page
WORKDIR /src/ui
COPY ui/package.json ui/package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY ui/ ./
RUN npm run build

FROM maven:3.9.9-eclipse-temurin-17 AS jars
WORKDIR /src/jvm
COPY jvm/ ./
RUN mvn --batch-mode --quiet --file audit-plugin/pom.xml package -Dmaven.test.skip \
    && mvn --batch-mode --quiet --file demo/pom.xml package -Dmaven.test.skip

FROM jars AS flink-jar
RUN mvn --batch-mode --quiet --file kafka/pom.xml dependency:copy -DoutputDirectory=/src/flink -Dmdep.stripVersion \
    -Dartifact=org.apache.flink:flink-sql-connector-kafka:5.0.0-2.2

FROM python:3.11.13-slim-bookworm AS python
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --create-home lineage \
    && install --directory --owner 10001 /var/lib/lineage /var/lib/traces

FROM python AS build
WORKDIR /src
COPY pyproject.toml hatch_build.py constraints.txt README.md LICENSE ./
COPY kafka_lineage/ kafka_lineage/
COPY forwarder/ forwarder/
COPY lineage_api/ lineage_api/
COPY examples/ examples/
COPY --from=page /src/lineage_api/web/static/ lineage_api/web/static/
RUN python -m venv /opt/venv \
    && LINEAGE_BUILD_UI=prebuilt /opt/venv/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python AS demo
COPY --from=build /opt/venv/ /opt/venv/
WORKDIR /app
COPY demo/ demo/
USER 10001

FROM python AS flink
# Debian drops a version as soon as it has a newer one, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY flink_trace/requirements.txt ./
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir --requirement requirements.txt
COPY --from=flink-jar /src/flink/flink-sql-connector-kafka.jar ./
COPY flink_trace/ flink_trace/
COPY demo/ demo/
USER 10001

FROM apache/kafka:4.3.1 AS kafka
COPY --from=jars /src/jvm/audit-plugin/target/kafka-lineage-audit-plugin.jar /opt/kafka/libs/
COPY --from=jars /src/jvm/demo/target/kafka-lineage-demo.jar /opt/kafka/libs/
USER 1000

FROM confluentinc/cp-server-connect:7.9.9 AS connect
RUN confluent-hub install --no-prompt confluentinc/kafka-connect-datagen:0.6.5 \
    && confluent-hub install --no-prompt confluentinc/kafka-connect-elasticsearch:15.0.1 \
    && confluent-hub install --no-prompt confluentinc/kafka-connect-activemq:12.2.0 \
    && confluent-hub install --no-prompt confluentinc/kafka-connect-activemq-sink:2.1.16
USER 1000

FROM nginxinc/nginx-unprivileged:1.29.3-alpine AS proxy
COPY docker/config/nginx.conf /etc/nginx/conf.d/default.conf
# The image's own signal waits for open connections, and an open page never closes its.
STOPSIGNAL SIGTERM
USER 101

FROM python AS lineage
COPY --from=build /opt/venv/ /opt/venv/
ENV LINEAGE_HOST=0.0.0.0 LINEAGE_DATA_DIR=/var/lib/lineage
USER 10001
EXPOSE 8080
ENTRYPOINT ["kafka-lineage"]
CMD ["serve", "--demo"]
