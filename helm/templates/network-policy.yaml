{{- if .Values.networkPolicy.enabled }}
{{- $roles := splitList " " (include "kubetriage.roles" .) }}
{{- range $roles }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kubetriage.metadata" (list $ .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kubetriage.selector" (list $ .) | nindent 6 }}
  # Slack and the API server have no fixed addresses, so egress is left open.
  policyTypes: [Ingress]
  ingress:
    - from: {{ $.Values.networkPolicy.from | default (list (dict "namespaceSelector" dict)) | toJson }}
      ports: [{ port: http }]
{{- end }}
{{- if .Values.redis.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kubetriage.metadata" (list . "redis") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kubetriage.selector" (list . "redis") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: redis }]
      from:
        {{- range $roles }}
        - podSelector:
            matchLabels:
              {{- include "kubetriage.selector" (list $ .) | nindent 14 }}
        {{- end }}
{{- end }}
{{- end }}
