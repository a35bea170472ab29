path-types:
  fixtures:
    ingresses:
      - &ingress
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: other, creationTimestamp: "2021-01-01T00:00:00Z"}
        spec:
          ingressClassName: tactile
          rules:
            - host: shop.test
              http:
                paths:
                  - {path: /exact, pathType: Exact, backend: &api {service: {name: api, port: {number: 80}}}}
                  - {path: /prefix, pathType: Prefix, backend: *api}
                  - {path: /start, pathType: ImplementationSpecific, backend: *api}
  assertions:
    - {type: request, host: shop.test, path: /exact, expect: {backend: default_api_80}}
    - {type: request, host: shop.test, path: /exact/, expect: {backend: default_web_80}}
    - {type: request, host: shop.test, path: /prefix/a, expect: {backend: default_api_80}}
    - {type: request, host: shop.test, path: /prefixed, expect: {backend: default_web_80}}
    - {type: request, host: shop.test, path: /started, expect: {backend: default_api_80}}
    - type: request
      description: a path is matched in its normal form, and passed on as it came
      host: shop.test
      path: /a/..//%70refix?q=1
      expect: {backend: default_api_80, backendPath: "/a/..//%70refix?q=1"}

hosts:
  fixtures:
    ingresses:
      - <<: *ingress
        spec:
          ingressClassName: tactile
          rules: [{host: "*.test", http: &all {paths: [{path: /, pathType: Prefix, backend: *api}]}}]
  assertions:
    - {type: request, host: "SHOP.test.:8080", expect: {backend: default_web_80}}
    - {type: request, host: any.test, expect: {backend: default_api_80}}
    - {type: request, host: two.labels.test, expect: {status: 404}}

the-older-claim-wins:
  fixtures:
    ingresses:
      - <<: *ingress
        spec: {ingressClassName: tactile, rules: [{host: shop.test, http: *all}]}
  assertions:
    - {type: request, host: shop.test, expect: {backend: default_web_80}}
    - {type: contains, target: "warnings:ingresses/default/other", pattern: an older route}
    - {type: equals, target: "warnings:ingresses/default/shop", expected: ""}

another-class-is-ignored:
  fixtures:
    ingresses:
      - <<: *ingress
        spec: {ingressClassName: nginx, rules: [{host: other.test, http: *all}]}
  assertions:
    - {type: not_contains, target: "map:routes.map", pattern: other\.test}

a-rejected-ingress-keeps-its-routes-closed:
  fixtures:
    ingresses:
      - <<: *ingress
        spec:
          ingressClassName: tactile
          rules:
            - host: shop.test
              http:
                paths:
                  - {path: /admin, pathType: Prefix, backend: *api}
                  - {path: "/broken\n", pathType: Prefix, backend: *api}
  assertions:
    - {type: fails, object: ingresses/default/other, pattern: control character}
    - {type: request, host: shop.test, path: /admin, expect: {status: 503, backend: none}}
    - {type: request, host: shop.test, expect: {backend: default_web_80}}
