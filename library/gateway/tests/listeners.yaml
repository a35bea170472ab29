a-port-may-decrypt-some-names-and-pass-others-through:
  fixtures:
    secrets:
      - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: shop}}
      - {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: rest}}
    gateways:
      - &gateway
        apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: edge}
        spec:
          gatewayClassName: tactile
          listeners:
            - {name: shop, port: 8000, protocol: HTTPS, hostname: shop.test, tls: {certificateRefs: [{name: shop}]}}
            - {name: rest, port: 8000, protocol: HTTPS, tls: {certificateRefs: [{name: rest}]}}
            - {name: raw, port: 8000, protocol: TLS, hostname: raw.test, tls: {mode: Terminate, certificateRefs: [{name: shop}]}}
            - {name: sealed, port: 8000, protocol: TLS, hostname: sealed.test, tls: {mode: Passthrough}}
    httproutes:
      - &route
        apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: shop}
        spec: {parentRefs: &edge [{name: edge}], rules: &to-a [{backendRefs: [{name: a, port: 80}]}]}
    tlsroutes:
      - {<<: *route, kind: TLSRoute, spec: {parentRefs: *edge, hostnames: ["*.test"], rules: &to-b [{backendRefs: [{name: b, port: 80}]}]}}
  assertions:
    - &get
      type: request
      port: 8000
      tls: true
      host: shop.test
      client: 192.0.2.9
      expect: {certificate: default_shop.pem, backend: default_a_80, backendHeaders: {x-real-ip: 192.0.2.9, x-forwarded-proto: https}}
    - {<<: *get, host: other.test, expect: {certificate: default_rest.pem, status: 200}}
    - {<<: *get, host: raw.test, expect: {certificate: default_shop.pem, server: "10.0.0.1:2"}}
    - {<<: *get, sni: other.test, expect: {status: 421}}
    - {<<: *get, host: sealed.test, sni: "", expect: {status: 421}}
    - {type: contains, target: "map:listener-routes.map", pattern: 'passthrough\|sealed.test\|\*\.test/ default_b_80_'}
    - {type: contains, target: status:gateways/default/edge, pattern: OverlappingHostnames}

tcp-goes-to-the-oldest-route:
  fixtures:
    gateways:
      - {<<: *gateway, spec: {gatewayClassName: tactile, listeners: [{name: db, port: 5432, protocol: TCP}, {name: idle, port: 5433, protocol: TCP}]}}
    tcproutes:
      - <<: *route
        kind: TCPRoute
        metadata: {name: old, creationTimestamp: "2020-01-01T00:00:00Z"}
        spec: {parentRefs: &db [{name: edge, port: 5432}], rules: [{backendRefs: [{name: b, port: 80}, {name: b, port: 80, weight: 2}]}]}
      - {<<: *route, kind: TCPRoute, metadata: {name: new, creationTimestamp: "2021-01-01T00:00:00Z"}, spec: {parentRefs: *db, rules: *to-a}}
  assertions:
    - {type: request, port: 5432, send: "hello\n", expect: {server: "10.0.0.1:2"}}
    - {type: request, port: 5433, send: "hello\n", expect: {server: none}}

a-listener-keeps-its-names-from-a-wider-one:
  fixtures:
    gateways:
      - <<: *gateway
        spec:
          gatewayClassName: tactile
          listeners: [{name: all, port: 8000, protocol: HTTP}, {name: shop, port: 8000, protocol: HTTP, hostname: "*.shop.test"}]
    httproutes:
      - {<<: *route, spec: {parentRefs: [{name: edge, sectionName: all}], hostnames: [a.b.shop.test, shop.test], rules: *to-a}}
  assertions:
    - {type: request, port: 8000, host: shop.test, expect: {status: 200}}
    - {type: request, port: 8000, host: a.b.shop.test, expect: {status: 404}}

with-no-service-a-port-moves-if-it-must:
  extraContext: {httpPort: 8080, gatewayLowestPort: 1024, gatewayPodPorts: {first: 20000, last: 29999}}
  fixtures:
    gateways:
      - {<<: *gateway, spec: {gatewayClassName: tactile, listeners: [{name: low, port: 80, protocol: HTTP}]}}
      - {<<: *gateway, metadata: {name: later}, spec: {gatewayClassName: tactile, listeners: [{name: low, port: 80, protocol: HTTP}]}}
      - {<<: *gateway, metadata: {name: clash}, spec: {gatewayClassName: tactile, listeners: [{name: main, port: 8080, protocol: HTTP}]}}
  assertions:
    - {type: haproxy_valid}
    - {type: contains, target: status:gateways/default/edge, pattern: listens on port 10080}
    - {type: contains, target: status:gateways/default/clash, pattern: 'listens on port 2\d{4}'}
    - {type: contains, target: status:gateways/default/later, pattern: 'listens on port 2\d{4}'}

a-route-ranks-by-its-own-host-name:
  fixtures:
    gateways: [{<<: *gateway, spec: {gatewayClassName: tactile, listeners: [{name: shop, port: 8000, protocol: HTTP, hostname: shop.test}]}}]
    httproutes:
      - {<<: *route, metadata: {name: a}, spec: {parentRefs: *edge, hostnames: ["*.test"], rules: *to-a}}
      - {<<: *route, metadata: {name: b}, spec: {parentRefs: *edge, hostnames: [shop.test], rules: *to-b}}
  assertions:
    - {type: request, port: 8000, host: shop.test, expect: {backend: default_b_80}}
    - {type: request, port: 8000, host: other.test, expect: {status: 404}}

a-listener-with-filters-serves-nothing:
  fixtures:
    gateways:
      - <<: *gateway
        spec:
          gatewayClassName: tactile
          listeners:
            - {name: guarded, port: 8000, protocol: HTTP, hostname: shop.test, filters: {requests: [{type: ExternalAuth}]}}
            - {name: rest, port: 8000, protocol: HTTP}
    httproutes: [*route]
  assertions:
    - {type: request, port: 8000, host: shop.test, expect: {status: 404}}
    - {type: request, port: 8000, host: other.test, expect: {backend: default_a_80}}
    - {type: contains, target: status:gateways/default/edge, pattern: "filters aren't supported"}
