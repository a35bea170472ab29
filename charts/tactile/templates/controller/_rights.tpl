{{/* The watched resources by name: those of the libraries in use, under the configuration's. */}}
{{- define "tactile.watched" -}}
{{- $bundled := .Files.Get "files/libraries.yaml" | fromYaml -}}
{{- $names := ternary .Values.config.libraries (keys $bundled) (kindIs "slice" .Values.config.libraries) -}}
{{- $watched := dict -}}
{{- range $names -}}
  {{- if not (hasKey $bundled .) }}{{ fail (printf "config.libraries: there is no library %q" .) }}{{ end -}}
  {{- /* Every library needs base. */ -}}
  {{- $watched = merge $watched $bundled.base (get $bundled .) -}}
{{- end -}}
{{- range $name, $entry := .Values.config.watchedResources -}}
  {{- $merged := get $watched $name | default dict -}}
  {{- range $field, $value := $entry -}}
    {{- if not (kindIs "invalid" $value) }}{{ $_ := set $merged $field $value }}{{ end -}}
  {{- end -}}
  {{- if $entry }}{{ $_ := set $watched $name $merged }}{{ end -}}
{{- end -}}
{{ toYaml $watched }}
{{- end }}

{{/* The rules by namespace, where "" is the whole cluster. */}}
{{- define "tactile.rights" -}}
{{- $rights := include "tactile.rights.own" . | fromYaml -}}
{{- range $name, $entry := include "tactile.watched" . | fromYaml -}}
  {{- $version := required (printf "config.watchedResources.%s needs an apiVersion" $name) $entry.apiVersion -}}
  {{- $plural := required (printf "config.watchedResources.%s needs resources" $name) $entry.resources -}}
  {{- $groups := list (splitList "/" $version | initial | join "") -}}
  {{- $verbs := ternary (list "list" "watch" "get") (list "list" "watch") (eq (toString $entry.store) "on-demand") -}}
  {{- $rules := list (dict "apiGroups" $groups "resources" (list $plural) "verbs" $verbs) -}}
  {{- /* Templates that write a status ignore it, or each write would render again. */ -}}
  {{- range $entry.ignoreFields -}}
    {{- if has . (list "status" ".status" "{.status}") -}}
      {{- $rules = append $rules (dict "apiGroups" $groups "resources" (list (printf "%s/status" $plural)) "verbs" (list "patch")) -}}
    {{- end -}}
  {{- end -}}
  {{- range $entry.namespaces | default (list "") -}}
    {{- $_ := set $rights . (concat (get $rights . | default list) $rules) -}}
  {{- end -}}
{{- end -}}
{{ toYaml $rights }}
{{- end }}

{{- define "tactile.rights.own" -}}
{{- $name := include "tactile.name" . -}}
{{- $lease := (include "tactile.config" . | fromYaml).controller.leaderElection.leaseName -}}
{{- $gateways := include "tactile.servesGateways" . -}}
"":
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- if .Values.webhook.enabled }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ include "tactile.clusterName" . | quote }}]
    verbs: [list, watch, update]
  {{- end }}
  {{- range .Values.rbac.applied }}
  - {{ merge (dict "verbs" (list "get" "list" "watch" "create" "patch" "delete")) . | toJson }}
  {{- end }}
  {{- if and $gateways .Values.gateway.aliases }}
  - {apiGroups: [""], resources: [services], verbs: [get, create, patch, delete]}
  {{- end }}
  {{- range .Values.rbac.extraRules }}
  - {{ toJson . }}
  {{- end }}
{{ quote .Release.Namespace }}:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-state], verbs: [patch]}
  {{- if not .Values.certificates.certManager }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-controller, {{ $name }}-agent], verbs: [update]}
  {{- end }}
  - {apiGroups: [""], resources: [configmaps], verbs: [get{{ if or $gateways .Values.rbac.applied }}, create, patch, delete{{ end }}]}
  {{- if $gateways }}
  - {apiGroups: [""], resources: [services], verbs: [get, create, patch, delete]}
  {{- end }}
  - {apiGroups: [tactile.dev], resources: [haproxytemplateconfigs], resourceNames: [{{ $name }}], verbs: [list, watch]}
  - {apiGroups: [tactile.dev], resources: [haproxytemplateconfigs/status], resourceNames: [{{ $name }}], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ quote $lease }}], verbs: [get, list, watch, update]}
{{- end }}
