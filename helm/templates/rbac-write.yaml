{{- define "kubetriage.writeRules" -}}
- { apiGroups: [""], resources: [pods], verbs: [get, patch] }
- { apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, patch] }
- { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, patch] }
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- end -}}

{{- if .Values.remediation.enabled }}
{{- range .Values.remediation.rbacNamespaces | default (list "") }}
{{ include "kubetriage.grant" (list $ "write" . (include "kubetriage.writeRules" $)) }}
{{- end }}
{{- end }}
