{{- with .Values.proxy.autoscaling }}
{{- if .enabled }}
{{- if eq $.Values.proxy.kind "DaemonSet" }}{{ fail "proxy.autoscaling needs proxy.kind: Deployment" }}{{ end }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "tactile.metadata" (list $ "proxy" "-proxy") | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "tactile.name" $ }}-proxy}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .targetCPUUtilizationPercentage }}}
{{- end }}
{{- end }}
