the-closest-match-wins-and-a-miss-falls-through:
  fixtures:
    httproutes:
      - &route
        apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: shop}
        spec:
          parentRefs: &edge [{name: edge}]
          rules:
            - {backendRefs: &a [{name: a, port: 80}], matches: [{path: {value: /api}}]}
            - {backendRefs: &b [{name: b, port: 80}], matches: [{path: {value: /api/v2}, headers: [{name: X-Env, value: test}]}]}
            - {backendRefs: &c [{name: c, port: 80}], matches: [{path: {value: /api/v2}, method: POST}]}
            - {backendRefs: *c, matches: [{path: {type: Exact, value: /api/v2}, queryParams: [{name: q, value: a b}]}]}
  assertions:
    - &get {type: request, port: 8000, path: /api/v2/x, headers: {x-env: test}, expect: &to-b {backend: default_b_80}}
    - {<<: *get, method: POST, expect: &to-c {backend: default_c_80}}
    - {<<: *get, headers: {x-env: Test}, expect: &to-a {backend: default_a_80}}
    - {<<: *get, path: "/api/v2?q=a%20b&q=c", expect: *to-c}
    - {<<: *get, path: "/api/v2/?q=a%20b", expect: *to-b}
    - {<<: *get, path: /x/../api//v2, expect: *to-b}
    - {<<: *get, path: /api/v22, expect: *to-a}
    - {<<: *get, path: /apis, expect: &missing {status: 404}}

hosts-go-from-exact-to-the-widest-wildcard:
  fixtures:
    httproutes:
      - {<<: *route, metadata: {name: a}, spec: {parentRefs: *edge, rules: [{backendRefs: *a, matches: [{path: {value: /a}}, {path: {value: /b/long}}]}]}}
      - {<<: *route, metadata: {name: b}, spec: {parentRefs: *edge, hostnames: ["*.test"], rules: [{backendRefs: *b, matches: [{path: {value: /b}}]}]}}
      - {<<: *route, metadata: {name: c}, spec: {parentRefs: *edge, hostnames: ["*.shop.test", shop.test], rules: [{backendRefs: *c, matches: [{method: PUT}]}]}}
  assertions:
    - {<<: *get, host: x.y.shop.test, method: PUT, path: /b, expect: *to-c}
    - {<<: *get, host: "Shop.test:8000", method: PUT, path: /b, expect: *to-c}
    - {<<: *get, host: x.y.shop.test, path: /b/long, expect: *to-b}
    - {<<: *get, host: shop.test, path: /a, expect: *to-a}
    - {<<: *get, host: test, path: /b, expect: *missing}

the-older-route-wins-a-tie:
  fixtures:
    httproutes:
      - {<<: *route, metadata: {name: a, creationTimestamp: "2021-01-01T00:00:00Z"}, spec: {parentRefs: *edge, rules: [{backendRefs: *a}]}}
      - {<<: *route, metadata: {name: b, creationTimestamp: "2020-01-01T00:00:00Z"}, spec: {parentRefs: *edge, rules: [{backendRefs: *b}, {backendRefs: *c}]}}
  assertions:
    - {<<: *get, expect: *to-b}
    - {type: not_contains, target: "map:listener-routes-hostless.map", pattern: undecided, description: a plain route needs no Lua}

patterns-match-whole-values:
  fixtures:
    httproutes:
      - <<: *route
        spec:
          parentRefs: *edge
          rules:
            - {backendRefs: *a, matches: [{path: {value: /api}}]}
            - {backendRefs: *b, matches: [{path: {type: RegularExpression, value: "/api/v[0-9]+"}}]}
            - {backendRefs: *c, matches: [{headers: [{type: RegularExpression, name: x-env, value: "dev|(a+)+b"}]}]}
            - {backendRefs: *c, matches: [{path: {type: RegularExpression, value: "/("}}]}
  assertions:
    - {<<: *get, path: /api/v12, expect: *to-b}
    - {<<: *get, path: /api/v12/x, expect: *to-a}
    - {<<: *get, path: /, headers: {x-env: dev}, expect: *to-c}
    - {<<: *get, path: /, headers: {x-env: devel}, expect: *missing}
    - {<<: *get, path: /, headers: {x-env: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-b}, expect: {status: 503}}
    - {type: contains, target: status:httproutes/default/shop, pattern: 'Dropped Rule 4: .*no regular expression'}

grpc-methods-are-paths:
  fixtures:
    grpcroutes:
      - <<: *route
        kind: GRPCRoute
        spec:
          parentRefs: *edge
          rules:
            - {backendRefs: *a, matches: [{method: {service: shop.Cart}}]}
            - {backendRefs: *b, matches: [{method: {service: shop.Cart, method: Add}}, {method: {method: Ping}}]}
            - {backendRefs: [{name: gone, port: 80}], matches: [{method: {type: RegularExpression, service: '^old\..*$'}}]}
  assertions:
    - {<<: *get, path: /shop.Cart/Ping, expect: {server: "10.0.0.1:1"}}
    - {<<: *get, path: /shop.Cart/Add, expect: {server: "10.0.0.1:2"}}
    - {<<: *get, path: /shop.Bank/Ping, expect: {server: "10.0.0.1:2"}}
    - {<<: *get, path: /old.Cart/Add, expect: {status: 503}}
    - {type: contains, pattern: '10\.0\.0\.1:1 proto h2'}
