apiVersion: v1
kind: Service
metadata:
  {{- include "tactile.metadata" (list . "controller" "-controller") | nindent 2 }}
spec:
  selector:
    {{- include "tactile.selector" (list . "controller") | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 9281, targetPort: metrics}
