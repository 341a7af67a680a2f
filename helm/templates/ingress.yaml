{{- if .Values.ingress.enabled }}
{{- if or (ne .Values.slack.mode "http") (not .Values.gateway.enabled) }}
{{- fail "ingress.enabled needs a gateway and slack.mode=http" }}
{{- end }}
{{- $host := required "Set ingress.host" .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "kubetriage.metadata" (list . "gateway") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls: [{ hosts: [{{ $host | quote }}], secretName: {{ . | quote }} }]
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /slack/events
            pathType: Exact
            backend:
              service: { name: {{ include "kubetriage.name" . }}-gateway, port: { name: http } }
{{- end }}
