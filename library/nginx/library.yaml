# The annotations of ingress-nginx 1.15. `tactile migrate` and the docs' table are made from this declaration.
libraries: [ingress]
watchedResources:
  configmaps:
    apiVersion: v1
    resources: configmaps
    store: on-demand
    ignoreFields: [metadata.annotations]
    onError: isolate
templatingSettings:
  extraContext:
    annotationFamilies:
      nginx:
        prefix: nginx.ingress.kubernetes.io
        protections: '^(auth|satisfy|enable-global-auth|proxy-ssl)|^(allow|white|deny|black)-?list|modsec|owasp|waf|snippet'
        host_protections: ^(auth-tls|server-snippet)
        path_keys: {use-regex: host, rewrite-target: host}
        keys:
          # Redirects and rewrites
          app-root: word
          force-ssl-redirect: flag
          from-to-www-redirect: flag
          permanent-redirect: word
          permanent-redirect-code: &redirects [300, 301, 302, 303, 307, 308]
          preserve-trailing-slash: flag
          relative-redirects: flag
          rewrite-target: &matching
            type: word
            differs: "Only the host's Ingresses of this namespace turn to regular expressions. Groups keep their percent-encoding"
          server-alias: {type: hosts, differs: An alias gives way path by path to the Ingresses that name its host}
          ssl-redirect: flag
          temporal-redirect: word
          temporal-redirect-code: *redirects
          use-port-in-redirects: flag
          use-regex: {<<: *matching, type: flag}
          x-forwarded-prefix: word

          # Access
          allowlist-source-range: networks
          denylist-source-range: networks
          whitelist-source-range: networks
          satisfy: [all, any]
          auth-type: {type: [basic], differs: Digest authentication isn't supported}
          auth-realm: text
          auth-secret: {type: reference, differs: "Hashes are apr1, MD5, {SHA}, {PLAIN}, DES, SHA-2 of under 100,000 rounds, or bcrypt of a cost up to 12"}
          auth-secret-type: [auth-file, auth-map]
          auth-url: {type: word, differs: "Its host may be no variable but $host, and may not lead to a loopback or link-local address"}
          auth-always-set-cookie: flag
          auth-cache-duration: text
          auth-cache-key: {type: text, differs: Each thread has a cache of its own}
          auth-method: [GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS]
          auth-proxy-set-headers: reference
          auth-request-redirect: word
          auth-response-headers: names
          auth-signin: word
          auth-signin-redirect-param: name
          auth-snippet: {type: lines, differs: Only proxy_set_header is understood}
          enable-global-auth: {type: flag, differs: "The global service is the auth-url of the option defaultAnnotations"}
          auth-keepalive: &kept {ignored: Connections to the service are always kept. Remove it}
          auth-keepalive-requests: *kept
          auth-keepalive-share-vars: *kept
          auth-keepalive-timeout: *kept
          auth-tls-secret: {type: reference, differs: "It covers the host's Ingresses of this namespace, which must have the host's oldest route. Plain HTTP gets 400"}
          auth-tls-error-page: word
          auth-tls-match-cn: pattern
          auth-tls-pass-certificate-to-upstream: flag
          auth-tls-verify-client: ["on", "off", optional, optional_no_ca]
          auth-tls-verify-depth: {type: number, differs: "It limits the certificates that a client sends, with one more allowed for the root. Without it there is no limit"}

          # Limits
          limit-allowlist: networks
          limit-whitelist: networks
          limit-burst-multiplier: number
          limit-connections: number
          limit-rpm: number
          limit-rps: number
          limit-rate: number
          limit-rate-after: {type: number, differs: A longer response is limited from its start}
          proxy-body-size: {type: size, differs: "A body of unknown length streams to the backend until it passes the limit. Over HTTP/2, its stream is then reset"}

          # CORS and headers
          enable-cors: flag
          cors-allow-credentials: flag
          cors-allow-headers: names
          cors-allow-methods: names
          cors-allow-origin: text
          cors-expose-headers: names
          cors-max-age: number
          custom-headers: reference
          upstream-vhost: word
          connection-proxy-header: [close, keep-alive]
          proxy-cookie-domain: &literal {type: text, differs: A regular expression isn't supported}
          proxy-cookie-path: *literal
          proxy-redirect-from: *literal
          proxy-redirect-to: word
          configuration-snippet: &snippet
            type: lines
            differs: >-
              Only add_header, auth_request_set, more_clear_headers, more_clear_input_headers, more_set_headers,
              more_set_input_headers, proxy_hide_header, proxy_set_header and return are understood. A return comes after the protections
          server-snippet: *snippet

          # Balancing
          affinity: [cookie]
          affinity-canary-behavior: [sticky, legacy]
          affinity-mode: [balanced, persistent]
          session-cookie-conditional-samesite-none: flag
          session-cookie-domain: name
          session-cookie-expires: number
          session-cookie-max-age: number
          session-cookie-name: name
          session-cookie-path: word
          session-cookie-samesite: [None, Lax, Strict]
          session-cookie-secure: flag
          session-cookie-change-on-failure: {ignored: A persistent cookie always follows a request to another server. Remove it}
          canary: {type: flag, differs: It must be in the namespace of its main Ingress}
          canary-by-cookie: name
          canary-by-header: name
          canary-by-header-pattern: pattern
          canary-by-header-value: text
          canary-weight: number
          canary-weight-total: number
          load-balance: {type: [round_robin, ewma], differs: ewma picks the server with the fewest requests under way}
          upstream-hash-by: text
          upstream-hash-by-subset: &subset {type: flag, differs: "A key spreads over at most that many servers, and subsets overlap"}
          upstream-hash-by-subset-size: {<<: *subset, type: number}
          service-upstream: flag

          # Backends
          backend-protocol: {type: [HTTP, HTTPS, GRPC, GRPCS], differs: AUTO_HTTP and FCGI aren't supported}
          proxy-connect-timeout: {type: seconds, differs: It needs HAProxy 3.4}
          proxy-read-timeout: &silence {type: seconds, differs: The longer of the read and send timeouts limits both}
          proxy-send-timeout: *silence
          proxy-http-version: {type: ["1.0", "1.1"], differs: "With 1.0, requests are still HTTP/1.1, each on a connection of its own"}
          proxy-next-upstream: {type: text, differs: "http_429 has no effect, and only a request that fits into 16 KiB is repeated"}
          proxy-next-upstream-tries: {type: number, differs: At most 11}
          proxy-next-upstream-timeout: {unsupported: Limit the tries and their timeouts instead}
          proxy-ssl-ciphers: ciphers
          proxy-ssl-name: host
          proxy-ssl-protocols: {type: text, differs: Every version between the lowest and the highest is allowed}
          proxy-ssl-secret: reference
          proxy-ssl-server-name: ["on", "off"]
          proxy-ssl-verify: ["on", "off"]
          proxy-ssl-verify-depth: {ignored: A chain of any length is verified. Remove it}
          ssl-ciphers: {type: ciphers, differs: Its namespace must have the host's oldest route}
          ssl-passthrough: {type: flag, differs: "Its namespace must have the host's oldest route. Plain HTTP is redirected, and any protection beside it closes the route"}
          ssl-prefer-server-ciphers: {ignored: The server's order always counts. Remove it}
          custom-http-errors: {type: statuses, differs: "A page over 14,000 bytes isn't used, and only its status and Content-Type are kept"}
          default-backend: {type: host, differs: A missing Service gives an Event and no fallback}
          disable-proxy-intercept-errors: flag
          mirror-host: word
          mirror-request-body: ["on", "off"]
          mirror-target: {type: word, differs: "A request with a body over 8,192 bytes isn't copied, and the original never waits"}
          enable-access-log: flag
          enable-rewrite-log: flag

          # Not supported
          client-body-buffer-size: &buffers {ignored: It only tunes nginx's buffers. Remove it}
          proxy-buffer-size: {ignored: "It only tunes nginx's buffers. For headers past 15 KiB, raise tune.bufsize"}
          proxy-buffering: *buffers
          proxy-buffers-number: *buffers
          proxy-busy-buffers-size: *buffers
          proxy-max-temp-file-size: *buffers
          proxy-request-buffering: *buffers
          enable-modsecurity: &firewall {type: flag, unsupported: "There is no web application firewall. Put one in front, or add one by SPOE"}
          enable-owasp-core-rules: *firewall
          modsecurity-snippet: {<<: *firewall, type: lines}
          modsecurity-transaction-id: {<<: *firewall, type: text}
          enable-opentelemetry: &tracing {type: flag, unsupported: Trace in the application. Its headers pass through}
          opentelemetry-operation-name: {<<: *tracing, type: text}
          opentelemetry-trust-incoming-span: *tracing
          fastcgi-index: &fastcgi {unsupported: Put an HTTP server before the application}
          fastcgi-params-configmap: *fastcgi
          http2-push-preload: {type: flag, unsupported: Browsers have dropped server push. Remove it}
          stream-snippet: {unsupported: Use a TCPRoute}
