# A custom annotation: `example.com/methods: GET, HEAD` makes an Ingress answer 405 to every other method.
#
#   tactile validate --config tactile.yaml
#   tactile render --config tactile.yaml manifests.yaml
#
# What varies is in lists, so editing the annotation needs no reload. A bad value is denied at admission. If it
# gets past that, the Ingress answers 503, and is never served without its limit.
tables:
  methods:
    template: |
      {% for ingress in resources.ingresses.list() %}
        {% from "ingress-class" import ours with context %}
        {% set listed = ingress.metadata.annotations["example.com/methods"] %}
        {% if ours and listed is defined %}
          {% for method in listed.split(",") | map("trim") %}
            {% if method is not match("[A-Z]+$") %}
              {% do fail("example.com/methods must be a list such as GET, HEAD") %}
            {% endif %}
            {% do emit(ingress.metadata.namespace ~ "/" ~ ingress.metadata.name, method) %}
          {% endfor %}
        {% endif %}
      {% endfor %}

maps:
  methods-limited.acl:
    template: |
      {% for methods in tables.methods.groups() %}
      {{ methods.key[0] }}
      {% endfor %}
  methods-allowed.acl:
    template: |
      {% for methods in tables.methods.groups() %}
        {% for method in methods | unique %}
      {{ method }}:{{ methods.key[0] }}
        {% endfor %}
      {% endfor %}

templateSnippets:
  frontend-directives-methods:
    template: |
      {# The second word of txn.route is the Ingress's namespace/name. #}
        http-request set-var(txn.ingress) "var(txn.route),field(2,' ')"
        acl methods_limited var(txn.ingress) -m str -f {{ path("map", "methods-limited.acl") }}
        acl method_allowed method,concat(:,txn.ingress) -m str -f {{ path("map", "methods-allowed.acl") }}
        http-request deny deny_status 405 if methods_limited !method_allowed

validationTests:
  _global:
    fixtures:
      services:
        - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
      endpointslices:
        - apiVersion: discovery.k8s.io/v1
          kind: EndpointSlice
          metadata: {name: web, labels: {kubernetes.io/service-name: web}}
          addressType: IPv4
          ports: [{port: 80}]
          endpoints: [{addresses: [10.0.0.1]}]

  only-the-listed-methods-pass:
    fixtures:
      ingresses:
        - &shop
          apiVersion: networking.k8s.io/v1
          kind: Ingress
          metadata: {name: shop, annotations: {example.com/methods: "GET, HEAD"}}
          spec: {ingressClassName: tactile, defaultBackend: {service: {name: web, port: {number: 80}}}}
    assertions:
      - {type: request, method: GET, expect: {backend: default_web_80}}
      - {type: request, method: HEAD, expect: {backend: default_web_80}}
      - {type: request, method: DELETE, expect: {status: 405, backend: none}}

  no-annotation-means-no-limit:
    fixtures:
      ingresses: [{<<: *shop, metadata: {name: shop}}]
    assertions:
      - {type: request, method: DELETE, expect: {backend: default_web_80}}

  a-bad-value-closes-the-ingress:
    fixtures:
      ingresses: [{<<: *shop, metadata: {name: shop, annotations: {example.com/methods: GET HEAD}}}]
    assertions:
      - {type: fails, object: ingresses/default/shop, pattern: must be a list}
      - {type: request, method: DELETE, expect: {status: 503, backend: none}}
