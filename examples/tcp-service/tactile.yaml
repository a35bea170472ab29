# A TCP service: a port of the proxy leads to the pods of a Service, for the listed networks alone.
#
#   tactile validate --config tactile.yaml
#   tactile render --config tactile.yaml manifests.yaml
#
# The list is in the configuration, so that no tenant can open a port. Editing it reloads; pods come and go without
# a reload. The Service in front of the proxy must pass the port on, and keep the clients' addresses.
templatingSettings:
  extraContext:
    tcpServices:
      - {port: 5432, namespace: default, service: postgres, portName: sql, allowFrom: [10.1.0.0/16]}

tables:
  # By (port, address), since two slices may list the same pod.
  tcp_servers:
    template: |
      {% for tcp in tcpServices %}
        {% for slice in resources.endpointslices.fetch(tcp.namespace, tcp.service) if slice.addressType == "IPv4" %}
          {% for port in slice.ports if port.name == tcp.portName %}
            {% for endpoint in slice.endpoints if endpoint.conditions.ready is not false %}
              {% do emit((tcp.port, endpoint.addresses[0] ~ ":" ~ port.port)) %}
            {% endfor %}
          {% endfor %}
        {% endfor %}
      {% endfor %}

templateSnippets:
  sections-tcp:
    template: |

      defaults tcp
        mode tcp
        balance leastconn
        timeout connect 5s
        timeout client 1h
        timeout server 1h
      {% for tcp in tcpServices %}

      frontend tcp_{{ tcp.port }} from tcp
        bind :{{ tcp.port }}
        {% for network in tcp.allowFrom %}
        tcp-request connection accept if { src {{ network }} }
        {% endfor %}
        tcp-request connection reject
        default_backend tcp_{{ tcp.port }}_pods

      backend tcp_{{ tcp.port }}_pods from tcp
        {% for copies in tables.tcp_servers.groups(tcp.port) %}
        server {{ copies.key[1] }} {{ copies.key[1] }}
        {% endfor %}
      {% endfor %}

validationTests:
  _global:
    fixtures:
      endpointslices:
        - apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata: {name: postgres, labels: {kubernetes.io/service-name: postgres}}
          addressType: IPv4
          ports: [{name: metrics, port: 9187}, {name: sql, port: 5432}]
          endpoints:
            - {addresses: [10.0.0.1], conditions: {ready: false}}
            - {addresses: [10.0.0.2]}

  only-listed-clients-reach-the-ready-pod:
    assertions:
      - {type: request, port: 5432, send: hello, client: 10.1.2.3, expect: {server: "10.0.0.2:5432"}}
      - {type: request, port: 5432, send: hello, client: 10.2.2.3, expect: {backend: none}}
      - {type: not_contains, pattern: '10\.0\.0\.1'}

  no-list-means-no-client:
    extraContext:
      tcpServices: [{port: 5432, namespace: default, service: postgres, portName: sql}]
    assertions:
      - {type: request, port: 5432, send: hello, client: 10.1.2.3, expect: {backend: none}}
