a-client-cannot-name-itself:
  extraContext: {httpsPort: 443}
  assertions:
    - type: request
      host: shop.test
      tls: true
      client: 2001:db8::7
      headers: {X-Forwarded-For: 10.9.9.9, X_Real_IP: 10.9.9.9, Forwarded: for=10.9.9.9}
      expect:
        backendHeaders:
          X-Forwarded-For: 2001:db8::7
          X-Real-IP: 2001:db8::7
          X-Forwarded-Proto: https
          X-Forwarded-Port: "443"
          X_Real_IP: ""
          Forwarded: ""

only-a-trusted-balancer-names-the-client:
  extraContext: {proxyProtocolFrom: [10.1.0.0/16]}
  assertions:
    - type: request
      host: shop.test
      client: 10.1.0.1
      proxyClient: 192.0.2.7
      expect: {backendHeaders: {X-Real-IP: 192.0.2.7}}
    - type: request
      host: shop.test
      client: 10.2.0.1
      proxyClient: 192.0.2.7
      expect: {backend: none}
