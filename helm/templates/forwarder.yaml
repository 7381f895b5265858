apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lineage.metadata" (list . "forwarder") | nindent 2 }}
spec:
  {{- include "lineage.pods" (list . "forwarder") | nindent 2 }}
