apiVersion: v1
kind: Service
metadata:
  {{- include "lineage.metadata" (list . "api") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "lineage.podSelector" (list . "api") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
{{- /* These are for metrics, which matter most when a pod is not ready. */}}
{{- range $component := list "forwarder" "aggregator" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "lineage.metadata" (list $ $component) | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "lineage.podSelector" (list $ $component) | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: http}
{{- end }}
