listed-clients-get-the-rewritten-path:
  extraContext: {ingressClassName: tactile}
  fixtures:
    services: &services [{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {ports: [{port: 80}]}}]
    endpointslices: &slices
      - apiVersion: discovery.k8s.io/v1
        kind: EndpointSlice
        metadata: {name: api, labels: {kubernetes.io/service-name: api}}
        addressType: IPv4
        ports: [{port: 8000}]
        endpoints: [{addresses: [10.0.0.1]}]
    ingresses:
      - apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata:
          name: api
          annotations:
            nginx.ingress.kubernetes.io/rewrite-target: /$1
            nginx.ingress.kubernetes.io/allowlist-source-range: 192.0.2.0/24
        spec:
          ingressClassName: tactile
          rules:
            - host: api.test
              http: {paths: [{path: /v1/(.*), pathType: ImplementationSpecific, backend: {service: {name: api, port: {number: 80}}}}]}
  assertions:
    - {type: request, host: api.test, path: /v1/a, client: 192.0.2.7, expect: {status: 200, backendPath: /a}}
    - {type: request, host: api.test, path: /v1/a, client: 198.51.100.7, expect: {status: 403}}

a-group-that-took-no-part-hides-no-later-one:
  extraContext: {ingressClassName: tactile}
  fixtures:
    services: *services
    endpointslices: *slices
    ingresses:
      - apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: api, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /$2}}
        spec:
          ingressClassName: tactile
          rules:
            - host: api.test
              http: {paths: [{path: "/(v1/)?(.*)", pathType: ImplementationSpecific, backend: {service: {name: api, port: {number: 80}}}}]}
  assertions:
    - {type: request, host: api.test, path: /v1/users, expect: {backendPath: /users}}
    - {type: request, host: api.test, path: /users, expect: {backendPath: /users}}
