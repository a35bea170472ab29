apiVersion: tactile.dev/v1alpha1
kind: HAProxyTemplateConfig
metadata:
  {{- include "tactile.metadata" (list . "controller" "") | nindent 2 }}
  {{- if .Values.webhook.allowRejections }}
  annotations:
    tactile.dev/allow-rejections: "true"
  {{- end }}
spec:
  {{- include "tactile.config" . | nindent 2 }}
