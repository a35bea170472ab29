{{- if .Values.monitoring.dashboard.enabled }}
{{- $dashboard := .Files.Get "files/dashboard.yaml" | fromYaml }}
{{- $panels := list }}
{{- range $i, $panel := $dashboard.panels }}
  {{- $panels = append $panels (dict
    "id" (add1 $i)
    "type" "timeseries"
    "title" $panel.title
    "datasource" (dict "type" "prometheus" "uid" "${source}")
    "gridPos" (dict "w" 8 "h" 8 "x" (mul 8 (mod $i 3)) "y" (mul 8 (div $i 3)))
    "fieldConfig" (dict "defaults" (dict "unit" $panel.unit))
    "targets" $panel.targets) }}
{{- end }}
{{- $name := include "tactile.name" . }}
{{- $_ := set $dashboard "panels" $panels }}
{{- $_ = set $dashboard "title" (printf "Tactile (%s/%s)" .Release.Namespace $name) }}
{{- $_ = set $dashboard "uid" (include "tactile.clusterName" . | sha256sum | trunc 16) }}
{{- $scope := printf "namespace='%s', job=~'%s-(controller|proxy-metrics)'" .Release.Namespace $name }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tactile.metadata" (list . "controller" "-dashboard") | nindent 2 }}
    {{- with .Values.monitoring.dashboard.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  {{ include "tactile.clusterName" . }}.json: {{ toJson $dashboard | replace "SCOPE" $scope | quote }}
{{- end }}
