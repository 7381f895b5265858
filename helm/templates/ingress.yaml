{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "Set ingress.host to the name that people will open." .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "lineage.metadata" (list $ "api") | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tlsSecret }}
  tls:
    - {hosts: [{{ quote $host }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: {{ quote .path }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "lineage.name" $ }}-api
                port: {name: http}
{{- end }}
{{- end }}
