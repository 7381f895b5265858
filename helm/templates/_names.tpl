{{/* Short enough for a StatefulSet's name, which may have 52 characters, with "-aggregator" after it. */}}
{{- define "lineage.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | replace "." "-" }}
{{- if gt (len $name) 41 }}{{ $name | trunc 34 }}-{{ sha256sum .Release.Name | trunc 6 }}{{ else }}{{ $name }}{{ end }}
{{- end }}

{{- define "lineage.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "lineage.labels" -}}
{{ include "lineage.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* The name and labels of one service's object. Takes (list $ COMPONENT). */}}
{{- define "lineage.metadata" -}}
{{- $root := first . -}}
name: {{ include "lineage.name" $root }}-{{ last . }}
labels:
  {{- include "lineage.labels" $root | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Selects one service's pods. Takes (list $ COMPONENT). */}}
{{- define "lineage.podSelector" -}}
{{ include "lineage.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "lineage.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "lineage.name" .) "default") }}
{{- end }}

{{/* Where the API's read token is, as JSON; {} if it has none. */}}
{{- define "lineage.readToken" -}}
{{ get .Values.api.secretSettings "LINEAGE_READ_TOKEN" | default (get .Values.secretSettings "LINEAGE_READ_TOKEN") | default dict | toJson }}
{{- end }}
