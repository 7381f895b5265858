{{- range $component := list "forwarder" "aggregator" "api" }}
{{- if gt (int (get $.Values $component).replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "lineage.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "lineage.podSelector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}
