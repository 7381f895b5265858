# Build from the repository's root: docker build --file docker/Dockerfile --tag kafka-lineage .
# The last stage is the product, and `release` holds a release's files. The others that Compose names are for the demo.
# Downloads come before sources, so a change of source rebuilds in seconds, and with no network.
# Each COPY into a running image sets an owner or a mode, as a checkout's files may be readable by their owner alone.

FROM --platform=$BUILDPLATFORM node:22.20.0-bookworm-slim AS page
WORKDIR /src/ui
COPY ui/package.json ui/package-lock.json ./
RUN --mount=type=cache,target=/root/.npm npm ci --no-audit --no-fund
COPY ui/ ./
RUN npm run build

FROM --platform=$BUILDPLATFORM maven:3.9.9-eclipse-temurin-17 AS maven
# Maven ends before the optimising compiler would pay off.
ENV MAVEN_OPTS=-XX:TieredStopAtLevel=1
WORKDIR /src/jvm
COPY jvm/pom.xml ./

FROM maven AS plugin-jar
COPY jvm/audit-plugin/ audit-plugin/
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn --batch-mode --quiet --file audit-plugin/pom.xml package -Dmaven.test.skip

FROM maven AS demo-jar
COPY jvm/demo/ demo/
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn --batch-mode --quiet --file demo/pom.xml package -Dmaven.test.skip

FROM maven AS agent-jar
COPY jvm/flink-agent/ flink-agent/
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn --batch-mode --quiet --file flink-agent/pom.xml package -Dmaven.test.skip

FROM maven AS flink-jar
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn --batch-mode --quiet --non-recursive dependency:copy -DoutputDirectory=/src/flink -Dmdep.stripVersion \
    -Dartifact=org.apache.flink:flink-sql-connector-kafka:5.0.0-2.2

FROM python:3.11.13-slim-bookworm AS python
ENV PATH=/opt/venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --create-home lineage \
    && install --directory --owner 10001 /var/lib/lineage /var/lib/traces

# Only the lists of packages, so that other changes to pyproject.toml install nothing again.
FROM python AS requirements
WORKDIR /src
COPY pyproject.toml ./
RUN python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb')); \
print(*project['build-system']['requires'], sep='\n', file=open('build.txt', 'w')); \
print(*project['project']['dependencies'], sep='\n', file=open('run.txt', 'w'))"

FROM python AS tools
WORKDIR /src
COPY --from=requirements /src/build.txt ./
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/tools && /opt/tools/bin/pip install --requirement build.txt

FROM tools AS dependencies
COPY constraints.txt ./
COPY --from=requirements /src/run.txt ./
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv --without-pip /opt/venv \
    && /opt/tools/bin/pip --python /opt/venv/bin/python install --no-compile --constraint constraints.txt --requirement run.txt \
    && find /opt/venv -type d -name tests -prune -exec rm -r {} +

FROM tools AS wheel
COPY pyproject.toml hatch_build.py README.md LICENSE ./
COPY --from=page /src/lineage_api/web/static/ lineage_api/web/static/
COPY examples/ examples/
COPY forwarder/ forwarder/
COPY lineage_api/ lineage_api/
COPY kafka_lineage/ kafka_lineage/
RUN LINEAGE_BUILD_UI=prebuilt /opt/tools/bin/hatchling build --target wheel --directory /dist

FROM tools AS flink-trace-wheel
COPY flink_trace/ ./
RUN /opt/tools/bin/hatchling build --target wheel --directory /dist

FROM scratch AS release
COPY --from=wheel /dist/ /
COPY --from=flink-trace-wheel /dist/ /
COPY --from=plugin-jar /src/jvm/audit-plugin/target/kafka-lineage-audit-plugin.jar /
COPY --from=agent-jar /src/jvm/flink-agent/target/kafka-lineage-flink-agent.jar /

FROM python AS installed
COPY --from=dependencies /opt/venv/ /opt/venv/
# Importing each of our modules compiles just what they use, which a read-only container would compile at every start.
RUN --mount=from=tools,source=/opt/tools,target=/opt/tools --mount=from=wheel,source=/dist,target=/dist \
    /opt/tools/bin/pip --python /opt/venv/bin/python install --no-cache-dir --no-index --no-deps /dist/*.whl \
    && python -c "from importlib import import_module; from pkgutil import walk_packages; \
[import_module(module.name) for name in ('kafka_lineage', 'forwarder', 'lineage_api') \
for module in walk_packages(import_module(name).__path__, name + '.') if not module.name.endswith('__main__')]"

FROM installed AS demo
WORKDIR /app
COPY --chown=10001 demo/ demo/
USER 10001

FROM python AS flink
# Debian drops a version as soon as it has a newer one, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --chmod=644 flink_trace/requirements.txt ./
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir --requirement requirements.txt
COPY --from=flink-jar /src/flink/flink-sql-connector-kafka.jar ./
COPY --chown=10001 flink_trace/ flink_trace/
COPY --chown=10001 demo/ demo/
USER 10001

FROM apache/kafka:4.3.1 AS kafka
COPY --from=plugin-jar /src/jvm/audit-plugin/target/kafka-lineage-audit-plugin.jar /opt/kafka/libs/
COPY --from=demo-jar /src/jvm/demo/target/kafka-lineage-demo.jar /opt/kafka/libs/
COPY --chmod=644 docker/config/connect.properties docker/config/trade-splitter.properties /etc/
USER 1000

FROM confluentinc/cp-server:7.9.9 AS confluent-broker
COPY --chmod=644 docker/config/audit-routes.json /etc/
USER 1000

FROM confluentinc/cp-server-connect:7.9.9 AS connect
COPY --chmod=755 docker/install-connectors.sh /tmp/
RUN /tmp/install-connectors.sh
USER 1000

FROM nginxinc/nginx-unprivileged:1.29.3-alpine AS proxy
COPY --chmod=644 docker/config/nginx.conf /etc/nginx/conf.d/default.conf
# The image's own signal waits for open connections, and an open page never closes its.
STOPSIGNAL SIGTERM
USER 101

FROM installed AS lineage
ENV LINEAGE_HOST=0.0.0.0 LINEAGE_DATA_DIR=/var/lib/lineage
USER 10001
EXPOSE 8080
ENTRYPOINT ["kafka-lineage"]
CMD ["serve", "--demo"]
