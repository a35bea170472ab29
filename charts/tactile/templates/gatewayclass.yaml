{{- if and .Values.gateway.createClass (include "tactile.servesGateways" .) (.Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/GatewayClass") }}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ quote .Values.ingressClass.name }}
  labels:
    {{- include "tactile.labels" (list . "controller") | nindent 4 }}
spec:
  controllerName: {{ include "tactile.controllerName" (list . "gateway") }}
{{- end }}
