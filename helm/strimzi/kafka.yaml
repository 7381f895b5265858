# What the audit plugin adds to a Kafka resource. docs/strimzi.md has the steps.
# Put your own names for the cluster my-cluster and the namespace kafka.
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: my-cluster
  namespace: kafka
spec:
  kafka:
    version: 4.3.1
    # Built from the Dockerfile beside this file.
    image: registry.example.com/kafka-with-audit-plugin:4.3.1
    listeners:
      - name: scram
        port: 9094
        type: internal
        tls: true
        authentication: {type: scram-sha-512}
    # In place of `type: simple`. The same ACLs go on deciding, and the User Operator goes on managing them.
    authorization:
      type: custom
      authorizerClass: io.kafkalineage.audit.AuditingAuthorizer
      supportsAdminApi: true
    config:
      lineage.audit.principal: User:lineage-audit
      lineage.audit.services.principal: User:lineage
      lineage.audit.client.bootstrap.servers: my-cluster-kafka-bootstrap.kafka.svc:9094
      lineage.audit.client.security.protocol: SASL_SSL
      lineage.audit.client.sasl.mechanism: SCRAM-SHA-512
      lineage.audit.client.sasl.jaas.config: >-
        org.apache.kafka.common.security.scram.ScramLoginModule required
        username="lineage-audit" password="${strimzienv:LINEAGE_AUDIT_PASSWORD}";
      lineage.audit.client.ssl.truststore.type: PEM
      lineage.audit.client.ssl.truststore.certificates: ${strimzisecrets:kafka/my-cluster-cluster-ca-cert:ca.crt}
    template:
      kafkaContainer:
        env:
          - name: LINEAGE_AUDIT_PASSWORD
            valueFrom:
              secretKeyRef: {name: lineage-audit-password, key: password}
  entityOperator:
    userOperator: {}
