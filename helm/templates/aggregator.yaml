apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "lineage.metadata" (list . "aggregator") | nindent 2 }}
spec:
  serviceName: {{ include "lineage.name" . }}-aggregator
  podManagementPolicy: Parallel
  {{- include "lineage.pods" (list . "aggregator") | nindent 2 }}
  {{- with .Values.aggregator.persistence }}
  {{- if .enabled }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .size }}}
  {{- end }}
  {{- end }}
