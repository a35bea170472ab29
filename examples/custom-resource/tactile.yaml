# Routes from a CRD of your own: a Site sends a host to a Service, and its status says whether it has the host.
#
#   tactile validate --config tactile.yaml
#   tactile render --config tactile.yaml manifests.yaml
#   kubectl apply -f crd.yaml
#
# A Site claims its host as an Ingress does, so the older of two claims wins, and what needs no reload for an
# Ingress needs none here.
watchedResources:
  sites:
    apiVersion: example.com/v1
    resources: sites
    # Or each write of a status would render again. It also gets Tactile the right to write it.
    ignoreFields: [status]
    onError: isolate
    enableValidationWebhook: true

templateSnippets:
  routes-sites:
    template: |
      {% from "base-routes" import route %}
      {% for site in resources.sites.list() %}
        {% set target = {"namespace": site.metadata.namespace, "service": site.spec.service, "port": site.spec.port} %}
        {# A Site that is set aside keeps its host and answers 503, so that no other route gets its requests. #}
        {% do route(site, site.spec.host, "/", "segments", none if rejected(site) else target) %}
      {% endfor %}

tables:
  site_status:
    template: |
      {% for site in resources.sites.list() %}
        {% set winner = tables.routes.get(("exact", site.spec.host, "/")) | first %}
        {% set has_host = (winner.kind, winner.namespace, winner.owner) == ("Site", site.metadata.namespace, site.metadata.name) %}
        {% set reason = "Invalid" if rejected(site) else "Accepted" if has_host else "HostTaken" %}
        {% do status(site, {"conditions": [{
          "type": "Accepted",
          "status": "True" if reason == "Accepted" else "False",
          "reason": reason,
          "observedGeneration": site.metadata.generation,
        }]}) %}
      {% endfor %}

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
      sites:
        - &shop
          apiVersion: example.com/v1
          kind: Site
          metadata: {name: shop, generation: 1, creationTimestamp: "2025-01-01T00:00:00Z"}
          spec: {host: shop.example.com, service: web, port: 80}

  a-site-is-served:
    assertions:
      - {type: request, host: shop.example.com, expect: {backend: default_web_80}}
      - type: equals
        target: status:sites/default/shop
        expected: {conditions: [{type: Accepted, status: "True", reason: Accepted, observedGeneration: 1}]}

  a-newer-site-cannot-take-the-host:
    fixtures:
      sites:
        - <<: *shop
          metadata: {namespace: rival, name: shop, generation: 1, creationTimestamp: "2026-01-01T00:00:00Z"}
    assertions:
      - {type: request, host: shop.example.com, expect: {backend: default_web_80}}
      - {type: contains, target: "status:sites/rival/shop", pattern: HostTaken}

  nor-does-an-ingress-of-the-same-name-pass-for-it:
    fixtures:
      ingresses:
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          metadata: {name: shop, creationTimestamp: "2024-01-01T00:00:00Z"}
          spec:
            ingressClassName: tactile
            rules:
              - host: shop.example.com
                http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
    assertions:
      - {type: contains, target: "status:sites/default/shop", pattern: HostTaken}

  a-broken-site-answers-503:
    fixtures:
      sites: [{<<: *shop, spec: {host: shop.example.com, service: two words, port: 80}}]
    assertions:
      - {type: fails, object: sites/default/shop, pattern: outside text}
      - {type: request, host: shop.example.com, expect: {status: 503}}
      - {type: contains, target: "status:sites/default/shop", pattern: Invalid}
