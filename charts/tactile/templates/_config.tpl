{{/* The configuration's spec: the chart's defaults, then `config`, then what must agree with other objects. */}}
{{- define "tactile.config" -}}
{{- $defaults := include "tactile.config.defaults" . | fromYaml -}}
{{- $fixed := include "tactile.config.fixed" . | fromYaml -}}
{{- include "tactile.config.refuse" (list $fixed .Values.config "config") -}}
{{ mergeOverwrite $defaults (deepCopy .Values.config) $fixed | toYaml }}
{{- end }}

{{- define "tactile.config.defaults" -}}
controller:
  healthzPort: 8181
  metricsPort: 9281
  webhookPort: 9443
  leaderElection:
    leaseName: {{ include "tactile.name" . }}-leader
dataplane:
  port: 5555
templatingSettings:
  extraContext:
    publishService: {{ if not (dig "templatingSettings" "extraContext" "publishAddresses" list .Values.config) }}{{ .Release.Namespace }}/{{ include "tactile.name" . }}{{ else }}""{{ end }}
    haproxyMetricsPort: {{ ternary 9101 0 .Values.monitoring.serviceMonitor.enabled }}
{{- end }}

{{- define "tactile.config.fixed" -}}
podSelector:
  matchLabels:
    {{- include "tactile.selector" (list . "proxy") | nindent 4 }}
credentialsSecretRef:
  name: {{ include "tactile.credentials" . }}-controller
templatingSettings:
  extraContext:
    httpPort: {{ .Values.proxy.ports.http }}
    httpsPort: {{ .Values.proxy.ports.https }}
    proxyProtocolFrom: {{ toJson .Values.proxy.proxyProtocolFrom }}
    ingressClassName: {{ quote .Values.ingressClass.name }}
    ingressControllerName: {{ include "tactile.controllerName" (list . "ingress") }}
    {{- if include "tactile.servesGateways" . }}
    gatewayControllerName: {{ include "tactile.controllerName" (list . "gateway") }}
    gatewayServiceModel: {{ .Release.Namespace }}/{{ include "tactile.name" . }}
    gatewayServiceAnnotations: {{ ternary .Values.gateway.serviceAnnotations .Values.service.annotations (kindIs "map" .Values.gateway.serviceAnnotations) | toJson }}
    gatewayServiceAliases: {{ .Values.gateway.aliases }}
    {{- end }}
{{- end }}

{{/* Empty unless the library `gateway` is in use. */}}
{{- define "tactile.servesGateways" -}}
{{ if or (not (kindIs "slice" .Values.config.libraries)) (has "gateway" .Values.config.libraries) }}true{{ end }}
{{- end }}

{{/* Each class has a controller name of its own, or an internal installation's routes would also be served
by a public one. Takes (list root api). */}}
{{- define "tactile.controllerName" -}}
{{- $class := (first .).Values.ingressClass.name -}}
tactile.dev/{{ last . }}-controller{{ if ne $class "tactile" }}/{{ $class }}{{ end }}
{{- end }}

{{/* Fails if `given` sets a field of `fixed`. Takes (list fixed given path). */}}
{{- define "tactile.config.refuse" -}}
{{- range $key, $value := first . -}}
  {{- $given := index $ 1 -}}
  {{- $path := printf "%s.%s" (last $) $key -}}
  {{- if and (kindIs "map" $given) (hasKey $given $key) -}}
    {{- if or (not (kindIs "map" $value)) (eq $key "podSelector") -}}
      {{- fail (printf "%s is set by the chart; use the values under proxy, ingressClass, gateway or certificates" $path) -}}
    {{- end -}}
    {{- include "tactile.config.refuse" (list $value (get $given $key) $path) -}}
  {{- end -}}
{{- end -}}
{{- end }}
