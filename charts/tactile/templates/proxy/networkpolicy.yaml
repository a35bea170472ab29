{{- if .Values.networkPolicy.enabled }}
{{- $config := include "tactile.config" . | fromYaml }}
{{- $agent := int $config.dataplane.port }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "tactile.metadata" (list . "proxy" "-proxy") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "tactile.selector" (list . "proxy") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              {{- include "tactile.selector" (list . "controller") | nindent 14 }}
      ports: [{port: {{ $agent }}}]
    # Templates may bind any other port.
    - ports:
        - {port: 1, endPort: {{ sub $agent 1 }}}
        - {port: {{ add1 $agent }}, endPort: 65535}
        - {protocol: UDP}
        # For a network plugin that knows no ranges.
        {{- range .Values.proxy.ports }}
        - {port: {{ . }}}
        {{- end }}
        {{- with $config.templatingSettings.extraContext.haproxyMetricsPort }}
        - {port: {{ . }}}
        {{- end }}
{{- end }}
