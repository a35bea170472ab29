{{- $service := .Values.service -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "tactile.metadata" (list . "proxy" "") | nindent 2 }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  {{- if ne $service.type "ClusterIP" }}
  externalTrafficPolicy: {{ $service.externalTrafficPolicy }}
  {{- end }}
  selector:
    {{- include "tactile.selector" (list . "proxy") | nindent 4 }}
  ports:
    {{- range $name, $port := .Values.proxy.ports }}
    - name: {{ quote $name }}
      port: {{ $port }}
      targetPort: {{ quote $name }}
      {{- with get $service.nodePorts $name }}
      nodePort: {{ . }}
      {{- end }}
    {{- end }}
  {{- with $service.spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
