another-namespace-needs-a-grant:
  fixtures:
    gateways:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: edge}
        spec:
          gatewayClassName: tactile
          listeners:
            - name: http
              port: 8000
              protocol: HTTP
              allowedRoutes: {namespaces: {from: Selector, selector: {matchExpressions: [{key: tier, operator: NotIn, values: [test]}]}}}
    namespaces:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      - {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {tier: test}}}
    referencegrants:
      - apiVersion: gateway.networking.k8s.io/v1beta1
        kind: ReferenceGrant
        metadata: {name: shop}
        spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: shop}], to: [{group: "", kind: Service, name: a}]}
    httproutes:
      - &route
        apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: web, namespace: shop}
        spec:
          parentRefs: &edge [{name: edge, namespace: default}]
          rules:
            - {matches: [{path: {value: /a}}], backendRefs: [{name: a, namespace: default, port: 80}]}
            - {matches: [{path: {value: /b}}], backendRefs: [{name: b, namespace: default, port: 80}]}
      - {<<: *route, metadata: {name: web, namespace: lab}, spec: {parentRefs: *edge}}
      - {<<: *route, metadata: {name: web, namespace: unknown}, spec: {parentRefs: *edge}}
  assertions:
    - {type: request, port: 8000, path: /a, expect: {backend: default_a_80}}
    - {type: request, port: 8000, path: /b, expect: &failed {status: 500, backend: none}}
    - {type: request, port: 8000, path: /c, expect: {status: 404}}
    - {type: contains, target: status:httproutes/shop/web, pattern: RefNotPermitted}
    - {type: contains, target: status:httproutes/lab/web, pattern: NotAllowedByListeners}
    - {type: contains, target: status:httproutes/unknown/web, pattern: NotAllowedByListeners}
    - {type: contains, target: status:gateways/default/edge, pattern: "attachedRoutes: 1"}

a-tls-policy-is-honoured-or-nothing-is-sent:
  fixtures:
    backendtlspolicies:
      - &policy
        apiVersion: gateway.networking.k8s.io/v1
        kind: BackendTLSPolicy
        metadata: {name: a}
        spec: {targetRefs: [{group: "", kind: Service, name: a}], validation: {hostname: a.test, wellKnownCACertificates: System}}
      - <<: *policy
        metadata: {name: b}
        spec: {targetRefs: [{group: "", kind: Service, name: b}], validation: {hostname: b.test, caCertificateRefs: [{group: "", kind: ConfigMap, name: gone}]}}
      - <<: *policy
        metadata: {name: c}
        spec:
          targetRefs: [{group: "", kind: Service, name: c}]
          validation: {hostname: c.test, wellKnownCACertificates: System, subjectAltNames: [{type: URI, uri: "spiffe://test/c"}]}
    httproutes:
      - <<: *route
        metadata: {name: web}
        spec:
          parentRefs: *edge
          rules:
            - {matches: [{path: {value: /a}}], backendRefs: [{name: a, port: 80}]}
            - {matches: [{path: {value: /b}}], backendRefs: [{name: b, port: 80}]}
            - {matches: [{path: {value: /c}}], backendRefs: [{name: c, port: 80}]}
  assertions:
    - {type: contains, pattern: 'default-server ssl verify required ca-file @system-ca sni str\(a\.test\)'}
    - {type: request, port: 8000, path: /b, expect: *failed}
    - {type: request, port: 8000, path: /c, expect: *failed}
    - {type: contains, target: status:backendtlspolicies/default/b, pattern: NoValidCACertificate}
    - {type: contains, target: status:backendtlspolicies/default/c, pattern: must include the hostname}

an-external-name-is-no-backend:
  fixtures:
    services: [{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: ExternalName, externalName: a.test, ports: [{port: 80}]}}]
    httproutes: [{<<: *route, metadata: {name: web}, spec: {parentRefs: *edge, rules: [{backendRefs: [{name: a, port: 80}]}]}}]
  assertions:
    - {type: request, port: 8000, expect: *failed}

a-policy-applies-where-a-route-is-decrypted-and-only-there:
  fixtures:
    secrets: [{apiVersion: v1, kind: Secret, type: kubernetes.io/tls, metadata: {name: shop}}]
    gateways:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: edge}
        spec:
          gatewayClassName: tactile
          listeners:
            - {name: raw, port: 8000, protocol: TLS, tls: {mode: Terminate, certificateRefs: [{name: shop}]}}
            - {name: sealed, port: 8001, protocol: TLS, tls: {mode: Passthrough}}
    backendtlspolicies:
      - *policy
      - {<<: *policy, metadata: {name: b}, spec: {targetRefs: [{group: "", kind: Service, name: a, sectionName: typo}], validation: {hostname: a.test, wellKnownCACertificates: System}}}
    tlsroutes: [{<<: *route, kind: TLSRoute, metadata: {name: web}, spec: {parentRefs: *edge, hostnames: [a.test], rules: [{backendRefs: [{name: a, port: 80}]}]}}]
  assertions:
    - {type: match_count, pattern: "^backend default_a_80_", expected: 2}
    - {type: match_count, pattern: "default-server ssl", expected: 1}
    - {type: contains, target: status:backendtlspolicies/default/b, pattern: TargetNotFound}
