{{- if .Values.monitoring.alerts.enabled }}
{{- $scope := printf "namespace=%q, job=\"%s-controller\"" .Release.Namespace (include "tactile.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "tactile.metadata" (list . "controller" "") | nindent 2 }}
    {{- with .Values.monitoring.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace "SCOPE" $scope | nindent 2 }}
{{- end }}
