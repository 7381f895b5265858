{{/* The replicas, selector and pod template of a service. Takes (list $ COMPONENT). */}}
{{- define "lineage.pods" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $values := $root.Values }}
{{- $own := get $values $component }}
{{- $name := include "lineage.name" $root -}}
replicas: {{ $own.replicas }}
selector:
  matchLabels:
    {{- include "lineage.podSelector" . | nindent 4 }}
template:
  metadata:
    labels:
      {{- merge (include "lineage.metadata" . | fromYaml).labels ($own.podLabels | default dict) | toYaml | nindent 6 }}
    annotations:
      {{- /* Services read their settings once, so a change must replace the pods. */}}
      checksum/settings: {{ include (print $root.Template.BasePath "/settings.yaml") $root | sha256sum }}
      {{- with $own.podAnnotations }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  spec:
    serviceAccountName: {{ include "lineage.serviceAccount" $root }}
    automountServiceAccountToken: false
    {{- /* A Service named kafka or lineage would set variables that look like ours. */}}
    enableServiceLinks: false
    terminationGracePeriodSeconds: 30
    securityContext:
      {{- toYaml $values.podSecurityContext | nindent 6 }}
    {{- with $values.image.pullSecrets }}
    imagePullSecrets:
      {{- range . }}
      - name: {{ quote . }}
      {{- end }}
    {{- end }}
    {{- with pick $own "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    containers:
      - name: {{ $component }}
        image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default $root.Chart.AppVersion) | quote }}
        imagePullPolicy: {{ $values.image.pullPolicy }}
        args: [{{ $component }}]
        envFrom:
          - configMapRef: {name: {{ $name }}-settings}
        env:
          - {name: {{ eq $component "api" | ternary "LINEAGE_PORT" "LINEAGE_METRICS_PORT" }}, value: "8080"}
          {{- range $variable, $secret := merge dict ($own.secretSettings | default dict) $values.secretSettings }}
          - name: {{ $variable }}
            valueFrom:
              secretKeyRef: {{ toJson $secret }}
          {{- end }}
        ports:
          - {name: http, containerPort: 8080}
        startupProbe:
          httpGet: {path: /healthz, port: http}
          periodSeconds: 5
          timeoutSeconds: 5
          failureThreshold: {{ div ($own.startupSeconds | default 300) 5 }}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          periodSeconds: 20
          timeoutSeconds: 10
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 10
          timeoutSeconds: 10
        resources:
          {{- toYaml $own.resources | nindent 10 }}
        securityContext:
          {{- toYaml $values.securityContext | nindent 10 }}
        {{- /* A service that cannot start says why in its last line. */}}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
          - {name: data, mountPath: /var/lib/lineage}
          - {name: tmp, mountPath: /tmp}
          {{- if $values.config }}
          - {name: config, mountPath: /etc/kafka-lineage/config, readOnly: true}
          {{- end }}
          {{- if $values.kafka.existingSecret }}
          - {name: kafka, mountPath: /etc/kafka-lineage/kafka, readOnly: true}
          {{- end }}
          {{- with $values.extraVolumeMounts }}
          {{- toYaml . | nindent 10 }}
          {{- end }}
    volumes:
      {{- if not ($own.persistence).enabled }}
      - {name: data, emptyDir: {}}
      {{- end }}
      - {name: tmp, emptyDir: {}}
      {{- if $values.config }}
      - {name: config, configMap: {name: {{ $name }}-config}}
      {{- end }}
      {{- with $values.kafka.existingSecret }}
      - {name: kafka, secret: {secretName: {{ quote . }}}}
      {{- end }}
      {{- with $values.extraVolumes }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- end }}
