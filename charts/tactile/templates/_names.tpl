{{/* Short enough for the longest suffix, "-proxy-metrics". */}}
{{- define "tactile.name" -}}
{{ ternary .Release.Name (printf "%s-tactile" .Release.Name) (contains "tactile" .Release.Name) | replace "." "-" | trunc 49 | trimSuffix "-" }}
{{- end }}

{{/* For what belongs to no namespace: two installations may differ in theirs alone. */}}
{{- define "tactile.clusterName" -}}
{{ .Release.Namespace }}-{{ include "tactile.name" . }}
{{- end }}

{{/* Takes (list root component). */}}
{{- define "tactile.selector" -}}
app.kubernetes.io/name: tactile
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list root component). */}}
{{- define "tactile.labels" -}}
{{- $root := first . -}}
{{ include "tactile.selector" . }}
app.kubernetes.io/version: {{ $root.Values.image.tag | default $root.Chart.AppVersion | toString | trunc 63 | trimAll "-_." | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{/* The name, namespace and labels. Takes (list root component suffix). */}}
{{- define "tactile.metadata" -}}
{{- $root := first . -}}
name: {{ include "tactile.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "tactile.labels" (initial .) | nindent 2 }}
{{- end }}

{{/* The stem of the credentials' Secrets. Each issuer has its own, so neither meets the other's. */}}
{{- define "tactile.credentials" -}}
{{ include "tactile.name" . }}{{ if .Values.certificates.certManager }}-managed{{ end }}
{{- end }}
