{{- $settings := dict "LINEAGE_BOOTSTRAP_SERVER" (required "Set kafka.bootstrapServers to your brokers, as HOST:PORT." .Values.kafka.bootstrapServers) }}
{{- if .Values.kafka.existingSecret }}
{{- $_ := set $settings "LINEAGE_COMMAND_CONFIG" (print "/etc/kafka-lineage/kafka/" .Values.kafka.propertiesKey) }}
{{- end }}
{{- if .Values.config }}
{{- $_ := set $settings "LINEAGE_CONFIG" "/etc/kafka-lineage/config/lineage.toml" }}
{{- end }}
{{- if and .Values.ingress.enabled (ne .Values.ingress.path "/") }}
{{- $_ := set $settings "LINEAGE_PATH_PREFIX" .Values.ingress.path }}
{{- end }}
{{- range $variable := keys .Values.settings .Values.secretSettings .Values.api.secretSettings }}
{{- if has $variable (list "LINEAGE_HOST" "LINEAGE_PORT" "LINEAGE_METRICS_PORT" "LINEAGE_DATA_DIR") }}
{{- fail (print $variable " cannot be set, as the chart's probes and volumes rely on its value.") }}
{{- end }}
{{- end }}
{{- range $variable, $value := .Values.settings }}
{{- if or (regexMatch "_(TOKEN|PASSWORD|SECRET|JAAS_CONFIG|USER_INFO|KEYSTORE_KEY)$" $variable) (regexMatch "://[^/@]*@" (toString $value)) }}
{{- fail (print $variable " holds a secret. Put it in a Secret, and name that in secretSettings.") }}
{{- end }}
{{- /* Through JSON, as Helm would write 10000000 as 1e+07. */}}
{{- $_ := set $settings $variable (kindIs "string" $value | ternary $value (toJson $value)) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lineage.name" . }}-settings
  labels:
    {{- include "lineage.labels" . | nindent 4 }}
data:
  {{- range $variable, $value := $settings }}
  {{ $variable }}: {{ toJson $value }}
  {{- end }}
{{- with .Values.config }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lineage.name" $ }}-config
  labels:
    {{- include "lineage.labels" $ | nindent 4 }}
data:
  lineage.toml: {{ toJson . }}
{{- end }}
