# The chart lays the panels out, three to a row, and puts in the labels that select one installation.
schemaVersion: 39
tags: [tactile, haproxy]
time: {from: now-3h, to: now}
refresh: 30s
templating:
  list:
    - {name: source, label: Source, type: datasource, query: prometheus}
panels:
  - title: Responses
    unit: reqps
    targets:
      - refId: A
        legendFormat: "{{code}}"
        expr: sum by (code) (rate(haproxy_frontend_http_responses_total{SCOPE, proxy="main"}[$__rate_interval]))
  - title: Connections
    unit: short
    targets:
      - {refId: A, legendFormat: "{{pod}}", expr: "haproxy_process_current_connections{SCOPE}"}
  - title: Backends with the most 5xx
    unit: reqps
    targets:
      - refId: A
        legendFormat: "{{proxy}}"
        expr: topk(10, sum by (proxy) (rate(haproxy_backend_http_responses_total{SCOPE, code="5xx"}[$__rate_interval])))
  - title: From a change until all proxies serve it
    unit: s
    targets:
      - refId: A
        legendFormat: median
        expr: histogram_quantile(0.5, sum by (le) (rate(tactile_propagation_seconds_bucket{SCOPE}[$__rate_interval])))
      - refId: B
        legendFormat: 99th percentile
        expr: histogram_quantile(0.99, sum by (le) (rate(tactile_propagation_seconds_bucket{SCOPE}[$__rate_interval])))
  - title: Cycles
    unit: ops
    targets:
      - {refId: A, legendFormat: "{{result}}", expr: "max by (result) (rate(tactile_cycles_total{SCOPE}[$__rate_interval]))"}
  - title: Reloads
    unit: short
    targets:
      - {refId: A, legendFormat: "{{reason}}", expr: "sum by (reason) (increase(tactile_reloads_total{SCOPE}[$__rate_interval]))"}
  - title: Fleet
    unit: short
    targets:
      - {refId: A, legendFormat: proxies, expr: "max(tactile_pods{SCOPE})"}
      - {refId: B, legendFormat: behind, expr: "max(tactile_pods_behind{SCOPE})"}
      - {refId: C, legendFormat: leaders, expr: "sum(tactile_leader{SCOPE})"}
  - title: Objects set aside
    unit: short
    targets:
      - {refId: A, legendFormat: "{{resource}}", expr: "max by (resource) (tactile_rejected_objects{SCOPE})"}
  - title: Certificates that end first
    unit: dtdurations
    targets:
      - refId: A
        legendFormat: "{{file}}"
        expr: bottomk(5, min by (file) (tactile_certificate_expiry_timestamp_seconds{SCOPE}) - time())
