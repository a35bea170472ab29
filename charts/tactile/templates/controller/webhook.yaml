{{- if .Values.webhook.enabled }}
# The leader fills in the webhooks, from its configuration and its credentials.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "tactile.clusterName" . | quote }}
  labels:
    {{- include "tactile.labels" (list . "controller") | nindent 4 }}
{{- end }}
