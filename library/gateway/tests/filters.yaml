headers-are-edited-in-order:
  fixtures:
    httproutes:
      - &route
        apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: shop}
        spec:
          parentRefs: &edge [{name: edge}]
          rules:
            - filters:
                - {type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: X-A, value: rule}], remove: [x-b]}}
                - {type: ResponseHeaderModifier, responseHeaderModifier: {add: [{name: X-C, value: "%[src]"}]}}
              backendRefs:
                - {name: a, port: 80, filters: [{type: RequestHeaderModifier, requestHeaderModifier: {add: [{name: x-a, value: backend}]}}]}
                - {name: b, port: 80, weight: 0}
  assertions:
    - &get
      type: request
      port: 8000
      host: shop.test
      headers: {x-a: client, x-b: client}
      expect: {backend: default_a_80, backendHeaders: {x-a: "rule, backend", x-b: "", x-forwarded-port: "8000"}, responseHeaders: {x-c: "%[src]"}}

paths-are-rewritten-and-redirected:
  fixtures:
    httproutes:
      - <<: *route
        spec:
          parentRefs: *edge
          rules:
            - matches: [{path: {value: /strip/}}]
              filters: [{type: URLRewrite, urlRewrite: {hostname: inner.test, path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}}]
              backendRefs: &a [{name: a, port: 80}]
            - matches: [{path: {value: /jail}}]
              filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /public}}}]
              backendRefs: *a
            - matches: [{path: {value: /moved}}]
              filters:
                - {type: RequestRedirect, requestRedirect: {statusCode: 308, path: {type: ReplaceFullPath, replaceFullPath: "/a b\r\n"}}}
                - {type: ResponseHeaderModifier, responseHeaderModifier: {set: [{name: cache-control, value: no-store}]}}
  assertions:
    - {<<: *get, path: "/strip/a/?b", expect: {backendPath: "/a/?b", backendHeaders: {host: inner.test, x-forwarded-host: shop.test}}}
    - {<<: *get, path: /strip, expect: {backendPath: /}}
    - {<<: *get, path: /jail/../jail/a, expect: {backendPath: /public/a}}
    - {<<: *get, path: "/moved?b", expect: {status: 308, responseHeaders: {location: "http://shop.test:8000/a%20b%0D%0A?b", cache-control: no-store}}}

cors-allows-only-the-listed-origins:
  fixtures:
    httproutes:
      - <<: *route
        spec:
          parentRefs: *edge
          rules: [{backendRefs: *a, filters: [{type: CORS, cors: {allowOrigins: ["https://*.shop.test"], allowMethods: ["*"]}}]}]
  assertions:
    - <<: *get
      method: OPTIONS
      headers: {origin: "https://a.b.shop.test", access-control-request-method: PUT}
      expect: {status: 204, backend: none, responseHeaders: {access-control-allow-origin: "https://a.b.shop.test", access-control-allow-methods: PUT}}
    - {<<: *get, headers: {origin: "https://shop.test"}, expect: &refused {status: 200, responseHeaders: {access-control-allow-origin: "", vary: Origin}}}
    - {<<: *get, headers: {origin: "https://evil.test/.shop.test"}, expect: *refused}
    - {<<: *get, headers: {origin: "https://a.shop.test:444"}, expect: *refused}
    - {<<: *get, headers: {origin: "http://a.shop.test"}, expect: *refused}

a-filter-that-cannot-be-applied-fails-its-requests:
  fixtures:
    httproutes:
      - <<: *route
        spec:
          parentRefs: *edge
          rules:
            - {backendRefs: *a}
            - backendRefs: *a
              matches: [{path: {value: /custom}}]
              filters: [{type: ExtensionRef, extensionRef: {group: example.test, kind: Auth, name: staff}}]
            - matches: [{path: {value: /split}}]
              backendRefs: [{name: a, port: 80, filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: a, value: "1\r\nb: 2"}]}}]}]
            - backendRefs: *a
              matches: [{path: {value: /framing}}]
              filters: [{type: ResponseHeaderModifier, responseHeaderModifier: {set: [{name: Content-Length, value: "0"}]}}]
  assertions:
    - {<<: *get, path: /, expect: {status: 200}}
    - {<<: *get, path: /custom, expect: &failed {status: 500, backend: none}}
    - {<<: *get, path: /split, expect: *failed}
    - {<<: *get, path: /framing, expect: *failed}
    - {type: contains, target: status:httproutes/default/shop, pattern: "PartiallyInvalid"}
