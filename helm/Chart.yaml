apiVersion: v2
name: kafka-lineage
description: Who writes each Kafka topic, who reads it, and what breaks if it changes.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
keywords: [kafka, lineage]
