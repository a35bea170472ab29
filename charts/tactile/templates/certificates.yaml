{{- if .Values.certificates.certManager }}
{{- $name := include "tactile.name" . }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "tactile.metadata" (list . "controller" "-bootstrap") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "tactile.metadata" (list . "controller" "-authority") | nindent 2 }}
spec:
  isCA: true
  commonName: tactile-authority
  secretName: {{ include "tactile.credentials" . }}-authority
  duration: 87600h
  # Longer than a leaf lives, so that no leaf holds an expired ca.crt.
  renewBefore: 8760h
  # The leaves are renewed one by one. With the same key, the old and the new authority vouch for both.
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}-bootstrap}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "tactile.metadata" (list . "controller" "") | nindent 2 }}
spec:
  ca:
    secretName: {{ include "tactile.credentials" . }}-authority
{{- range $role := list "controller" "agent" }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "tactile.metadata" (list $ "controller" (printf "-%s" $role)) | nindent 2 }}
spec:
  secretName: {{ include "tactile.credentials" $ }}-{{ $role }}
  {{- if eq $role "controller" }}
  dnsNames: [tactile-controller, {{ $name }}-controller.{{ $.Release.Namespace }}.svc]
  usages: [digital signature, client auth, server auth]
  {{- else }}
  dnsNames: [tactile-agent]
  usages: [digital signature, server auth]
  {{- end }}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {kind: Issuer, name: {{ $name }}}
{{- end }}
{{- end }}
