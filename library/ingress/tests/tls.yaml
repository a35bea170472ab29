a-certificate-serves-only-its-hosts:
  fixtures:
    secrets: [{apiVersion: v1, kind: Secret, metadata: {name: shop}, type: kubernetes.io/tls}]
    ingresses:
      - &secure
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: secure}
        spec: {ingressClassName: tactile, tls: [{secretName: shop, hosts: [shop.test]}]}
  assertions:
    - {type: request, host: shop.test, tls: true, expect: {certificate: default_shop.pem, backend: default_web_80}}
    - {type: request, host: shop.test, tls: true, sni: other.test, expect: {certificate: fallback.pem}}

a-bad-secret-leaves-the-fallback:
  fixtures:
    secrets: [{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {tls.crt: nonsense}}]
    ingresses: [*secure]
  assertions:
    - {type: contains, target: "warnings:ingresses/default/secure", pattern: can't use TLS Secret shop}
    - {type: request, host: shop.test, tls: true, expect: {certificate: fallback.pem, backend: default_web_80}}
