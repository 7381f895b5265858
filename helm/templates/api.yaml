apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lineage.metadata" (list . "api") | nindent 2 }}
spec:
  {{- include "lineage.pods" (list . "api") | nindent 2 }}
