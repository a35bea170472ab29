_global:
  extraContext: {ingressClassName: tactile, ingressControllerName: tactile.dev/ingress-controller}
  fixtures:
    services:
      - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: api}, spec: {ports: [{port: 80}]}}
    endpointslices:
      - apiVersion: discovery.k8s.io/v1
        kind: EndpointSlice
        metadata: {name: web, labels: {kubernetes.io/service-name: web}}
        addressType: IPv4
        ports: [{port: 8000}]
        endpoints: [{addresses: [10.0.0.1]}]
      - apiVersion: discovery.k8s.io/v1
        kind: EndpointSlice
        metadata: {name: api, labels: {kubernetes.io/service-name: api}}
        addressType: IPv6
        ports: [{port: 8000}]
        endpoints: [{addresses: ["fd00::2"]}]
    ingresses:
      - apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: shop, creationTimestamp: "2020-01-01T00:00:00Z"}
        spec:
          ingressClassName: tactile
          rules:
            - host: shop.test
              http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
