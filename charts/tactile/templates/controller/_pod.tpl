{{- define "tactile.controller.pod" -}}
{{- $name := include "tactile.name" . -}}
{{- $ports := (include "tactile.config" . | fromYaml).controller -}}
serviceAccountName: {{ $name }}
containers:
  - name: controller
    {{- include "tactile.container" (list . "controller") | nindent 4 }}
    args:
      - run
      - --config=haproxytemplateconfig/{{ .Release.Namespace }}/{{ $name }}
      - --identity=$(POD_NAME)
      - --log-level={{ .Values.controller.logLevel }}
      # A running pod keeps the ports that its probes know.
      - --healthz-port={{ $ports.healthzPort }}
      - --metrics-port={{ $ports.metricsPort }}
      {{- if not .Values.certificates.certManager }}
      - --issue-credentials={{ $name }}
      {{- end }}
      {{- if .Values.webhook.enabled }}
      - --webhook-service={{ $name }}-controller
      - --webhook-port={{ $ports.webhookPort }}
      {{- end }}
    env:
      - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      {{- range .Values.controller.env }}
      - {{ toJson . }}
      {{- end }}
    ports:
      - {name: health, containerPort: {{ $ports.healthzPort }}}
      - {name: metrics, containerPort: {{ $ports.metricsPort }}}
      - {name: webhook, containerPort: {{ $ports.webhookPort }}}
    readinessProbe:
      httpGet: {path: /readyz, port: health}
      periodSeconds: 2
      timeoutSeconds: 2
    livenessProbe:
      httpGet: {path: /healthz, port: health}
      timeoutSeconds: 5
      failureThreshold: 6
    # It answers admission until its Service has dropped it.
    lifecycle: {preStop: {sleep: {seconds: 2}}}
    volumeMounts:
      - {name: checks, mountPath: /tmp}
      {{- range .Values.controller.volumeMounts }}
      - {{ toJson . }}
      {{- end }}
volumes:
  # In memory, since `haproxy -c` reads the tenants' keys.
  - {name: checks, emptyDir: {medium: Memory}}
  {{- range .Values.controller.volumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
