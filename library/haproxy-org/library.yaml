# The annotations of HAProxy Technologies' controller, on an Ingress.
libraries: [ingress]
templatingSettings:
  extraContext:
    annotationFamilies:
      haproxy-org:
        prefix: haproxy.org
        protections: '^(auth|client-c|server-c|src-ip|route-acl)|^(allow|white|deny|black)-?list|modsec|waf|snippet'
        host_protections: ^client-c
        other_prefixes: [haproxy.com]
        on_services: true
        keys:
          allow-list: &networks {type: networks, differs: A pattern file isn't supported}
          blacklist: *networks
          deny-list: *networks
          whitelist: *networks
          auth-type: [basic-auth]
          auth-realm: text
          auth-secret: {type: reference, differs: "Hashes are MD5, DES, SHA-2 of under 100,000 rounds, or bcrypt of a cost up to 12"}
          rate-limit-requests: {type: number, differs: "The allowance refills evenly, and refused requests don't count"}
          rate-limit-period: time
          rate-limit-status-code: [400, 403, 405, 408, 425, 429, 500, 502, 503, 504]
          rate-limit-whitelist: *networks
          rate-limit-size: {ignored: "All routes share a table of 200,000 clients. Remove it"}

          cors-enable: flag
          cors-allow-credentials: flag
          cors-allow-headers: names
          cors-allow-methods: names
          cors-allow-origin: text
          cors-max-age: time
          cors-respond-to-options: flag
          request-set-header: &fetches {type: lines, differs: "Of the fetches, only the request's line, headers, cookies and address are known"}
          response-set-header: *fetches
          set-host: word
          path-rewrite: lines
          request-redirect: word
          request-redirect-code: &redirects [301, 302, 303, 307, 308]
          ssl-redirect: flag
          ssl-redirect-code: *redirects
          ssl-redirect-port: {type: number, differs: The default is 443}

          cookie-persistence: &cookie {type: name, differs: "It is read on the Ingress, not the Service"}
          cookie-persistence-no-dynamic: *cookie
          load-balance: {type: text, differs: "Hashes are consistent and take no options. first and rdp-cookie aren't supported"}
          server-ssl: {type: flag, differs: HTTP/2 needs server-proto}
          server-proto: [h2]
          server-ca: reference
          server-crt: reference
          ssl-passthrough: {type: flag, differs: "Its namespace must have the host's oldest route. Plain HTTP is redirected, and any protection beside it closes the route"}
          timeout-server: time
          backend-config-snippet: {type: lines, differs: It needs the option allowRawSnippets}

          check: &checks {ignored: Servers follow their pods' readiness. Use a readiness probe}
          check-http: *checks
          check-interval: *checks
          timeout-check: *checks
          scale-server-slots: &needless {ignored: Backends and servers are made as they are needed. Remove it}
          standalone-backend: *needless
          ingress.class: {ignored: Use spec.ingressClassName}
          forwarded-for: {ignored: X-Forwarded-For is always sent. Remove it}
          pod-maxconn: &raw {unsupported: Use backend-config-snippet}
          send-proxy-protocol: *raw
          request-capture: &capture {unsupported: Replace the snippet base-access-log}
          request-capture-len: *capture
          src-ip-header: {unsupported: "Use the PROXY protocol, or set-src in a snippet frontend-directives-*"}
