apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tactile.metadata" (list . "controller" "") | nindent 2 }}
{{- range $namespace, $rules := include "tactile.rights" . | fromYaml }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $name := include (ternary "tactile.name" "tactile.clusterName" (eq $namespace $.Release.Namespace)) $ }}
{{- $metadata := dict "name" $name "labels" (include "tactile.labels" (list $ "controller") | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, namespace: {{ quote $.Release.Namespace }}, name: {{ include "tactile.name" $ }}}
{{- end }}
