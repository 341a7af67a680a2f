apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kubetriage.metadata" (list . "config") | nindent 2 }}
data:
  config.yaml: |
    {{- include "kubetriage.config" . | nindent 4 }}
