{{- define "kubetriage.readRules" -}}
- apiGroups: [""]
  resources: [pods, nodes, namespaces, replicationcontrollers, resourcequotas, persistentvolumeclaims, persistentvolumes]
  verbs: [list, watch]
- { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets, replicasets], verbs: [list, watch] }
- { apiGroups: [apps], resources: [replicasets], verbs: [get] }
- { apiGroups: [batch], resources: [jobs], verbs: [list, watch] }
- { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch] }
- { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch] }
- apiGroups: [storage.k8s.io]
  resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
  verbs: [list, watch]
- { apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices], verbs: [list, watch] }
- { apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list, watch] }
- { apiGroups: [autoscaling.k8s.io], resources: [verticalpodautoscalers], verbs: [list, watch] }
- { apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list, watch] }
- { apiGroups: [karpenter.sh], resources: [nodepools, nodeclaims], verbs: [list, watch] }
- { apiGroups: [""], resources: [events], verbs: [list] }
- { apiGroups: [metrics.k8s.io], resources: [pods, nodes], verbs: [get, list] }
- { apiGroups: [""], resources: [configmaps], resourceNames: [{{ .Values.rbac.autoscalerStatusConfigMap | quote }}], verbs: [get] }
- { apiGroups: [metrics.eks.amazonaws.com], resources: [kcm/metrics], verbs: [get] }
{{- with .Values.rbac.scaleGroups }}
- { apiGroups: {{ toJson . }}, resources: ["*/scale"], verbs: [get] }
{{- end }}
{{- $own := .Values.clusterName | default (first .Values.config.clusters).name }}
{{- range .Values.config.clusters }}
{{- if eq .name $own }}
{{- if dig "logs" true . }}
- { apiGroups: [""], resources: [pods/log], verbs: [get] }
{{- end }}
{{- if .controllerManager }}
- { nonResourceURLs: [/metrics, /configz, /flagz, /healthz], verbs: [get] }
{{- end }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "kubetriage.systemRules" -}}
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get] }
{{- if .Values.rbac.controllerManagerProxy }}
- { apiGroups: [""], resources: [pods/proxy], verbs: [get] }
{{- end }}
{{- end -}}

{{ include "kubetriage.grant" (list . "read" "" (include "kubetriage.readRules" .)) }}
{{ include "kubetriage.grant" (list . "system" "kube-system" (include "kubetriage.systemRules" .)) }}
