# A blocklist from a URL: clients whose address or network is on it get 403.
#
#   tactile validate --config tactile.yaml
#   tactile render --config tactile.yaml --url https://lists.example.com/blocked.txt=blocked.txt manifests.yaml
#
# A new list is applied without a reload. Through an outage, or if the list is empty or broken, the last good one
# stays. `http.fetch` has no default here, so a start waits for the list rather than serve without it.
templatingSettings:
  extraContext:
    blocklistUrl: https://lists.example.com/blocked.txt

maps:
  blocked.acl:
    template: |
      {% for line in http.fetch(blocklistUrl, interval="5m").split("\n") if line.split("#")[0].strip() %}
        {% set network = line.split("#")[0].strip() %}
        {# HAProxy would look a name up in DNS. #}
        {% if network is not match("([0-9.]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]+)(/[1-9][0-9]*)?$") %}
          {% do fail("the blocklist has a line that is no address or network") %}
        {% endif %}
      {{ network }}
      {% else %}
        {% do fail("the blocklist is empty") %}
      {% endfor %}

templateSnippets:
  frontend-directives-blocklist:
    template: |
      {# Unlike a `tcp-request connection` rule, this sees the client that a PROXY header names. #}
        http-request deny if { src -f {{ path("map", "blocked.acl") }} }

validationTests:
  _global:
    httpResources:
      - url: &url https://lists.example.com/blocked.txt
        content: |
          # Updated hourly.
          203.0.113.0/24
          2001:db8::1  # A scanner.

  listed-clients-are-denied:
    assertions:
      - {type: request, client: 203.0.113.9, expect: {status: 403}}
      - {type: request, client: "2001:db8::1", expect: {status: 403}}
      - {type: request, client: 192.0.2.1, expect: {status: 404}}

  an-empty-list-is-refused:
    httpResources: [{url: *url, content: ""}]
    assertions: [{type: fails, pattern: is empty}]

  an-error-page-is-refused:
    httpResources: [{url: *url, content: <h1>Sorry</h1>}]
    assertions: [{type: fails, pattern: no address or network}]

  haproxy-refuses-an-impossible-address:
    httpResources: [{url: *url, content: 300.0.0.1}]
    assertions: [{type: fails, pattern: not a valid IPv4}]

  nothing-is-served-without-the-list:
    httpResources: [{url: *url, error: timed out}]
    assertions: [{type: fails, pattern: timed out}]
