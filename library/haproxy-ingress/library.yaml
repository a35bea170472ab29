# The annotations of haproxy-ingress, on an Ingress.
libraries: [ingress]
templatingSettings:
  extraContext:
    annotationFamilies:
      haproxy-ingress:
        prefix: haproxy-ingress.github.io
        protections: '^(auth|oauth|secure-|config-|http-header-match)|^(allow|white|deny|black)-?list|modsec|waf|snippet'
        host_protections: ^auth-tls
        other_prefixes: [ingress.kubernetes.io]
        on_services: true
        path_keys: {path-type: own}
        keys:
          allowlist-source-range: networks
          denylist-source-range: networks
          whitelist-source-range: networks
          auth-realm: text
          auth-secret: {type: reference, differs: "Hashes are MD5, DES, SHA-2 of under 100,000 rounds, or bcrypt of a cost up to 12"}
          auth-type: {ignored: auth-secret alone turns basic authentication on. Remove it}
          auth-url: {type: word, differs: "A refusal is passed on without its body. A svc:// port is that of the Service"}
          auth-headers-fail: text
          auth-headers-request: text
          auth-headers-succeed: text
          auth-method: [GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS, "*"]
          auth-signin: &fetches {type: word, differs: "Of the fetches, only the request's line, headers, cookies and address are known"}
          auth-external-placement: {ignored: The service is always asked in the frontend. Remove it}
          oauth: [oauth2_proxy, oauth2-proxy]
          oauth-headers: {type: text, differs: "A source is a header's name, not a variable"}
          oauth-uri-prefix: word
          auth-tls-secret: {type: reference, differs: "It covers the host's Ingresses of this namespace, which must have the host's oldest route. A failure gets 400"}
          auth-tls-cert-header: flag
          auth-tls-error-page: word
          auth-tls-verify-client: ["on", "off", optional, optional_no_ca]
          auth-tls-strict: {ignored: A bad Secret always closes the routes. Remove it}
          limit-connections: {type: number, differs: It counts requests under way}
          limit-rps: {type: number, differs: It counts requests}
          limit-whitelist: networks
          proxy-body-size: word

          app-root: word
          redirect-from: hosts
          redirect-from-code: &redirects [301, 302, 303, 307, 308]
          redirect-to: word
          redirect-to-code: *redirects
          rewrite-target: word
          path-type: {type: [begin, regex], differs: "For exact and prefix, use pathType. Regular expressions are tried longest first"}
          server-alias: {type: hosts, differs: An alias gives way path by path to the Ingresses that name its host}
          ssl-redirect: flag
          ssl-redirect-code: *redirects
          hsts: flag
          hsts-include-subdomains: flag
          hsts-max-age: number
          hsts-preload: flag
          cors-enable: flag
          cors-allow-credentials: flag
          cors-allow-headers: names
          cors-allow-methods: names
          cors-allow-origin: text
          cors-allow-origin-regex: text
          cors-expose-headers: names
          cors-max-age: number
          headers: &headers {<<: *fetches, type: lines}
          request-add-headers: *headers
          request-set-headers: *headers
          request-del-headers: names
          response-add-headers: *headers
          response-set-headers: *headers
          response-del-headers: names

          affinity: [cookie]
          session-cookie-domain: name
          session-cookie-name: name
          session-cookie-same-site: flag
          session-cookie-dynamic: &cookie {ignored: "The cookie is always inserted, HttpOnly, and a hash of the server's address. Remove it"}
          session-cookie-keywords: *cookie
          session-cookie-preserve: *cookie
          session-cookie-shared: *cookie
          session-cookie-strategy: *cookie
          session-cookie-value-strategy: *cookie
          balance-algorithm: {type: text, differs: "The default is roundrobin. Hashes are consistent and take no options. first and rdp-cookie aren't supported"}
          service-upstream: flag
          backend-protocol: {type: [h1, h1-ssl, h2, h2-ssl, http, https, grpc, grpcs], differs: FastCGI isn't supported}
          secure-backends: flag
          secure-crt-secret: reference
          secure-sni: {type: host, differs: "It must be a host name, not host or sni"}
          secure-verify-ca-secret: {type: reference, differs: ca.crl isn't supported}
          secure-verify-hostname: host
          ssl-ciphers: {type: ciphers, differs: Its namespace must have the host's oldest route}
          ssl-ciphers-backend: ciphers
          ssl-passthrough: {type: flag, differs: "Its namespace must have the host's oldest route. Plain HTTP is redirected, and any protection beside it closes the route"}
          timeout-connect: {type: time, differs: It needs HAProxy 3.4}
          timeout-server: time
          timeout-tunnel: time
          config-backend: {type: lines, differs: It needs the option allowRawSnippets}

          allowlist-source-header: {unsupported: "Use the PROXY protocol, or set-src in a snippet frontend-directives-*"}
          waf: &firewall {unsupported: "There is no web application firewall. Put one in front, or add one by SPOE"}
          waf-mode: *firewall
          blue-green-balance: &route {unsupported: Use an HTTPRoute}
          blue-green-cookie: *route
          blue-green-deploy: *route
          blue-green-header: *route
          blue-green-mode: *route
          http-header-match: *route
          http-header-match-regex: *route
          redirect-from-regex: &hosts {unsupported: List the hosts}
          server-alias-regex: *hosts
          health-check-interval: &checks {ignored: Servers follow their pods' readiness. Use a readiness probe}
          health-check-port: *checks
          health-check-uri: *checks
          maxconn-server: &raw {unsupported: Use config-backend}
          maxqueue-server: *raw
          proxy-protocol: *raw
          timeout-queue: *raw
