{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
# The public Service must not carry this port.
apiVersion: v1
kind: Service
metadata:
  {{- include "tactile.metadata" (list $ "proxy-metrics" "-proxy-metrics") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "tactile.selector" (list $ "proxy") | nindent 4 }}
  ports:
    - {name: metrics, port: 9101, targetPort: metrics}
{{- range $component := list "controller" "proxy-metrics" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tactile.metadata" (list $ $component (printf "-%s" $component)) | nindent 2 }}
    {{- with $.Values.monitoring.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "tactile.selector" (list $ $component) | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $.Values.monitoring.serviceMonitor.interval }}
      {{- if ne $component "controller" }}
      # A series for each server would grow with the cluster's pods.
      params:
        scope: [global, frontend, backend]
      {{- end }}
{{- end }}
{{- end }}
{{- end }}
