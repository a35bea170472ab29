{{/* What the controller's and the proxy's pods have in common. Each takes (list root component). */}}

{{- define "tactile.pod.metadata" -}}
{{- $values := get (first .).Values (last .) -}}
labels:
  {{- merge (include "tactile.labels" . | fromYaml) $values.podLabels | toYaml | nindent 2 }}
{{- with $values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* The whole spec, around the component's own part and under the user's `podSpec`. */}}
{{- define "tactile.pod.spec" -}}
{{- $values := get (first .).Values (last .) -}}
{{- $own := include (printf "tactile.%s.pod" (last .)) (first .) | fromYaml -}}
{{ mergeOverwrite (include "tactile.pod.common" . | fromYaml) $own (deepCopy $values.podSpec) | toYaml }}
{{- end }}

{{- define "tactile.pod.common" -}}
enableServiceLinks: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
securityContext:
  runAsNonRoot: true
  {{- /* OpenShift hands out its own. */}}
  {{- if not ((first .).Capabilities.APIVersions.Has "security.openshift.io/v1") }}
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
topologySpreadConstraints:
{{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    matchLabelKeys: [pod-template-hash]
    labelSelector:
      matchLabels:
        {{- include "tactile.selector" $ | nindent 8 }}
{{- end }}
{{- end }}

{{- define "tactile.container" -}}
{{- $root := first . -}}
{{- $image := $root.Values.image -}}
image: "{{ $image.repository }}{{ with $image.digest }}@{{ . }}{{ else }}:{{ $image.tag | default $root.Chart.AppVersion }}{{ end }}"
imagePullPolicy: {{ $image.pullPolicy }}
resources: {{ toJson (get $root.Values (last .)).resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "tactile.disruptionBudget" -}}
{{- $budget := (get (first .).Values (last .)).disruptionBudget -}}
{{- if $budget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tactile.metadata" (append . (printf "-%s" (last .))) | nindent 2 }}
spec:
  maxUnavailable: {{ $budget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tactile.selector" . | nindent 6 }}
{{- end }}
{{- end }}
