_global:
  extraContext:
    gatewayControllerName: tactile.dev/gateway-controller
    gatewayServiceModel: ""
  fixtures:
    gatewayclasses:
      - {apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: tactile}, spec: {controllerName: tactile.dev/gateway-controller}}
    gateways:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: edge}
        spec: {gatewayClassName: tactile, listeners: [{name: http, port: 8000, protocol: HTTP}]}
    services:
      - {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: b}, spec: {ports: [{port: 80}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: c}, spec: {ports: [{port: 80}]}}
    endpointslices:
      - &slice
        apiVersion: discovery.k8s.io/v1
        kind: EndpointSlice
        metadata: {name: a, labels: {kubernetes.io/service-name: a}}
        addressType: IPv4
        ports: [{port: 1}]
        endpoints: [{addresses: [10.0.0.1]}]
      - {<<: *slice, metadata: {name: b, labels: {kubernetes.io/service-name: b}}, ports: [{port: 2}]}
      - {<<: *slice, metadata: {name: c, labels: {kubernetes.io/service-name: c}}, ports: [{port: 3}]}
