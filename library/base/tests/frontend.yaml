an-empty-cluster-answers-404:
  assertions:
    - type: request
      expect: {status: 404, backend: none, responseHeaders: {Server: tactile}}
    - type: request
      tls: true
      expect: {status: 404, certificate: fallback.pem}

ports-are-options:
  extraContext: {httpPort: 80, httpsPort: 443, haproxyMetricsPort: 9101}
  assertions:
    - {type: request, port: 80, expect: {status: 404}}
    - {type: request, port: 443, tls: true, expect: {status: 404}}
    - {type: request, port: 9101, path: /metrics, expect: {status: 200}}

a-broken-escape-is-refused:
  assertions:
    - {type: request, path: /%zz, expect: {status: 400}}

proxy-protocol-needs-a-list:
  extraContext: {proxyProtocolFrom: 10.0.0.0/8}
  assertions:
    - {type: fails, pattern: must be a list}
