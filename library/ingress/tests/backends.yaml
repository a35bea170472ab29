only-ready-endpoints-serve:
  fixtures:
    endpointslices:
      - &slice
        apiVersion: discovery.k8s.io/v1
        kind: EndpointSlice
        metadata: {name: web, labels: {kubernetes.io/service-name: web}}
        addressType: IPv4
        ports: [{port: 8000}]
        endpoints:
          - &leaving {addresses: [10.0.0.1], conditions: {ready: false, serving: true, terminating: true}}
          - {addresses: [10.0.0.2], conditions: {ready: true}}
  assertions:
    - {type: match_count, pattern: 'server \S+ 10\.0\.0\.', expected: 1}
    - {type: request, host: shop.test, expect: {server: "10.0.0.2:8000"}}

terminating-endpoints-are-the-last-resort:
  fixtures:
    endpointslices: [{<<: *slice, endpoints: [*leaving]}]
  assertions:
    - {type: request, host: shop.test, expect: {server: "10.0.0.1:8000"}}

a-missing-port-answers-503:
  fixtures:
    services: [{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 81}]}}]
  assertions:
    - {type: contains, target: "warnings:ingresses/default/shop", pattern: has no port 80}
    - {type: request, host: shop.test, expect: {status: 503}}

an-external-name-cannot-lead-to-loopback:
  fixtures:
    services:
      - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ExternalName, externalName: 127.0.0.1}}
  assertions:
    - {type: request, host: shop.test, expect: {status: 503, backend: none}}

an-external-address-is-served:
  fixtures:
    services:
      - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: ExternalName, externalName: 192.0.2.9}}
  assertions:
    - {type: request, host: shop.test, expect: {backend: default_web_80}}
