# docs/kubernetes.md explains these. No secret goes here: name a Secret that exists instead.

image:
  # Where you pushed the release's image.
  repository: kafka-lineage
  # Empty for the chart's own version.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

kafka:
  # Required, as HOST:PORT. Separate several with commas.
  bootstrapServers: ""
  # A Secret that holds client.properties, and any key stores. Its files appear in /etc/kafka-lineage/kafka.
  existingSecret: ""
  # The key of the client properties in that Secret.
  propertiesKey: client.properties

# Variables of docs/settings.md, for every service, such as LINEAGE_CONNECT: http://connect:8083
settings: {}
# Variables whose values are in Secrets, such as KAFKA_SASL_JAAS_CONFIG: {name: lineage, key: sasl.jaas.config}
secretSettings: {}
# The text of a lineage.toml.
config: ""

forwarder:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 512Mi}
  # Each service also takes nodeSelector, tolerations, affinity, topologySpreadConstraints, priorityClassName,
  # podLabels and podAnnotations.

aggregator:
  # More than LINEAGE_PARTITIONS (4) would stand idle.
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  # Its files are only a copy of the changelog. A volume spares it reading that again after a clean stop.
  persistence:
    enabled: false
    size: 5Gi
    # Empty for the cluster's default.
    storageClass: ""

api:
  replicas: 1
  # Each API holds every fact in memory.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 2Gi}
  # The longest that a start may take before the API listens.
  startupSeconds: 600
  # Variables from Secrets for the API alone, such as LINEAGE_READ_TOKEN: {name: lineage-tokens, key: read}
  secretSettings: {}

# For every service.
extraVolumes: []
extraVolumeMounts: []

service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # Any other than / becomes LINEAGE_PATH_PREFIX.
  path: /
  # A Secret with the host's certificate.
  tlsSecret: ""
  annotations: {}

# For the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

serviceAccount:
  create: true
  # Empty for the release's own name; or, if none is created, for the namespace's default.
  name: ""
  annotations: {}

# On OpenShift, which chooses ids itself, set the three numbers to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
