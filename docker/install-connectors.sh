#!/usr/bin/env bash
# Installs the connectors of the Confluent demo. Confluent withdraws old versions, so the newest stands in for ours.
set -u

install_connector() {
  confluent-hub install --no-prompt "confluentinc/$1:$2" || confluent-hub install --no-prompt "confluentinc/$1:latest"
}

needed() {
  install_connector "$@" || { echo "error: $1 could not be installed, and the demo runs it." >&2; exit 1; }
}

optional() {
  install_connector "$@" || echo "warning: $1 could not be installed. The demo does not run it." >&2
}

needed kafka-connect-datagen 0.6.5
needed kafka-connect-elasticsearch 15.0.1
optional kafka-connect-activemq 12.2.0
optional kafka-connect-activemq-sink 2.1.16
