{{- $proxy := list . "proxy" -}}
{{- $daemon := eq .Values.proxy.kind "DaemonSet" -}}
apiVersion: apps/v1
kind: {{ .Values.proxy.kind }}
metadata:
  {{- include "tactile.metadata" (append $proxy "-proxy") | nindent 2 }}
spec:
  {{- if not (or $daemon .Values.proxy.autoscaling.enabled) }}
  replicas: {{ .Values.proxy.replicas }}
  {{- end }}
  {{ ternary "updateStrategy" "strategy" $daemon }}:
    {{- if .Values.proxy.hostPorts }}
    # A new pod needs the old one's ports.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "tactile.selector" $proxy | nindent 6 }}
  template:
    metadata:
      {{- include "tactile.pod.metadata" $proxy | nindent 6 }}
    spec:
      {{- include "tactile.pod.spec" $proxy | nindent 6 }}
{{- if not $daemon }}
---
{{ include "tactile.disruptionBudget" $proxy }}
{{- end }}
