{{/* A CEL test that two maps differ in no key but the given ones. Takes (list new old keys). */}}
{{- define "kubetriage.sameExcept" -}}
{{- $new := index . 0 }}{{ $old := index . 1 }}{{ $keys := index . 2 -}}
{{ $new }}.all(k, k in {{ $keys }} || (k in {{ $old }} && {{ $new }}[k] == {{ $old }}[k])) && {{ $old }}.all(k, k in {{ $keys }} || k in {{ $new }})
{{- end -}}

{{/* The same for metadata, where only the given annotations may differ. Takes (list new old annotations). */}}
{{- define "kubetriage.sameMetadata" -}}
{{- $annotations := "(has(%s.annotations) ? %s.annotations : {})" -}}
{{ include "kubetriage.sameExcept" (list (index . 0) (index . 1) "['annotations', 'managedFields', 'generation', 'resourceVersion']") }} && {{ include "kubetriage.sameExcept" (list (printf $annotations (index . 0) (index . 0)) (printf $annotations (index . 1) (index . 1)) (index . 2)) }}
{{- end -}}

{{- if .Values.remediation.enabled }}
{{- $evict := "['cluster-autoscaler.kubernetes.io/safe-to-evict', 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes']" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "kubetriage.globalName" . }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE] }
      - { apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets], operations: [UPDATE] }
      - { apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [UPDATE] }
  matchConditions:
    - name: kubetriage-only
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "kubetriage.name" . }}-worker'
  variables:
    - { name: new, expression: dyn(object) }
    - { name: old, expression: dyn(oldObject) }
    - { name: kind, expression: request.kind.kind }
  validations:
    - message: kubetriage may change no metadata but a pod's safe-to-evict annotations
      expression: {{ include "kubetriage.sameMetadata" (list "variables.new.metadata" "variables.old.metadata" (printf "(variables.kind == 'Pod' ? %s : [''])" $evict)) | quote }}
    - message: kubetriage may not change a pod's spec
      expression: variables.kind != 'Pod' || variables.new.spec == variables.old.spec
    - message: kubetriage may change only an HPA's behavior and bounds
      expression: {{ printf "variables.kind != 'HorizontalPodAutoscaler' || (%s)" (include "kubetriage.sameExcept" (list "variables.new.spec" "variables.old.spec" "['behavior', 'minReplicas', 'maxReplicas']")) | quote }}
    - message: kubetriage may change only the safe-to-evict annotations of a pod template
      expression: {{ printf "!(variables.kind in ['Deployment', 'StatefulSet']) || (%s && variables.new.spec.template.spec == variables.old.spec.template.spec && %s)" (include "kubetriage.sameExcept" (list "variables.new.spec" "variables.old.spec" "['template']")) (include "kubetriage.sameMetadata" (list "variables.new.spec.template.metadata" "variables.old.spec.template.metadata" $evict)) | quote }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "kubetriage.globalName" . }}
spec:
  policyName: {{ include "kubetriage.globalName" . }}
  validationActions: [Deny]
{{- end }}
