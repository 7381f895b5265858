{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "lineage.name" . }}
  labels:
    {{- merge dict .Values.serviceMonitor.labels (include "lineage.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- /* The job is then kafka-lineage, as docs/alerts.yml expects. */}}
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "lineage.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      {{- with include "lineage.readToken" . | fromJson }}
      authorization:
        credentials: {{ toJson . }}
      {{- end }}
{{- end }}
