apiVersion: example.com/v1
kind: Site
metadata: {name: shop}
spec: {host: shop.example.com, service: web, port: 80}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80}]
