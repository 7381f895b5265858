# The plugin's user. It alone may write the audit topic.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: lineage-audit
  namespace: kafka
  labels: {strimzi.io/cluster: my-cluster}
spec:
  authentication:
    type: scram-sha-512
    # You make this Secret, as the brokers need it before the User Operator can run.
    password:
      valueFrom:
        secretKeyRef: {name: lineage-audit-password, key: password}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: confluent-audit-log-events}
        operations: [Create, Write]
---
# The services' user. It can read none of your data.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: lineage
  namespace: kafka
  labels: {strimzi.io/cluster: my-cluster}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: confluent-audit-log-events}
        operations: [Read]
      - resource: {type: topic, name: data-lineage, patternType: prefix}
        operations: [Create, Read, Write]
      - resource: {type: group, name: data-lineage, patternType: prefix}
        operations: [Read]
      - resource: {type: topic, name: "*"}
        operations: [Describe]
      - resource: {type: group, name: "*"}
        operations: [Describe]
      - resource: {type: cluster}
        operations: [Describe]
      # Only to take in OpenLineage events.
      - resource: {type: topic, name: open-lineage-topic}
        operations: [Create, Read, Write]
