{{- $controller := list . "controller" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tactile.metadata" (append $controller "-controller") | nindent 2 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "tactile.selector" $controller | nindent 6 }}
  template:
    metadata:
      {{- include "tactile.pod.metadata" $controller | nindent 6 }}
    spec:
      {{- include "tactile.pod.spec" $controller | nindent 6 }}
---
{{ include "tactile.disruptionBudget" $controller }}
