{{/* The agent and HAProxy share a container. Apart, the end of the agent's would make the pod unready while
HAProxy serves. */}}
{{- define "tactile.proxy.pod" -}}
{{- $config := include "tactile.config" . | fromYaml -}}
{{- $drain := .Values.proxy.drain -}}
automountServiceAccountToken: false
terminationGracePeriodSeconds: {{ add $drain.delaySeconds $drain.timeoutSeconds 5 }}
securityContext:
  # HAProxy binds the ports that clients dial, so X-Forwarded-Port is right.
  sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "0"}]
containers:
  - name: haproxy
    {{- include "tactile.container" (list . "proxy") | nindent 4 }}
    args:
      - agent
      - --respawn
      - --haproxy=haproxy
      - --dir=/run/tactile
      - --tls-dir=/etc/tactile/credentials
      - --listen=:{{ $config.dataplane.port }}
      - --stop-timeout={{ $drain.timeoutSeconds }}s
    {{- with .Values.proxy.env }}
    env: {{ toJson . }}
    {{- end }}
    ports:
      {{- range $name, $port := .Values.proxy.ports }}
      - {name: {{ quote $name }}, containerPort: {{ $port }}{{ if $.Values.proxy.hostPorts }}, hostPort: {{ $port }}{{ end }}}
      {{- end }}
      - {name: agent, containerPort: {{ $config.dataplane.port }}}
      - {name: health, containerPort: 8183}
      {{- with $config.templatingSettings.extraContext.haproxyMetricsPort }}
      - {name: metrics, containerPort: {{ . }}}
      {{- end }}
    # The agent says when the whole configuration serves. A restart wouldn't bring a controller any sooner.
    startupProbe:
      httpGet: {path: /readyz, port: health}
      periodSeconds: 1
      failureThreshold: 3600
    # From then on, only HAProxy counts.
    readinessProbe:
      tcpSocket: {port: http}
      periodSeconds: 2
    livenessProbe:
      tcpSocket: {port: http}
      failureThreshold: 6
    {{- with $drain.delaySeconds }}
    lifecycle: {preStop: {sleep: {seconds: {{ . }}}}}
    {{- end }}
    volumeMounts:
      - {name: files, mountPath: /run/tactile}
      - {name: credentials, mountPath: /etc/tactile/credentials, readOnly: true}
      {{- range .Values.proxy.volumeMounts }}
      - {{ toJson . }}
      {{- end }}
volumes:
  # In memory, since it holds the tenants' keys.
  - {name: files, emptyDir: {medium: Memory}}
  - {name: credentials, secret: {secretName: {{ include "tactile.credentials" . }}-agent, defaultMode: 0440}}
  {{- range .Values.proxy.volumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
