# A hand-written configuration over a custom resource. The tests fill in HTTP_PORT.
libraries: []
controller: {debounceInterval: 10ms}
watchedResources:
  teams:
    apiVersion: example.test/v1
    resources: teams
    indexBy: [metadata.namespace, metadata.name]
    onError: stop
maps:
  hosts.map:
    template: |
      {% for team in resources.teams.list() %}
      {{ team.spec.host }} team_{{ team.metadata.name }}
      {% endfor %}
haproxyConfig:
  template: |
    global
      maxconn 500

    defaults web
      mode http
      option idle-close-on-response
      timeout connect 5s
      timeout client 30s
      timeout server 30s

    frontend http from web
      bind :HTTP_PORT
      http-request return status 404 unless { req.hdr(host),map_str(maps/hosts.map) -m found }
      use_backend %[req.hdr(host),map_str(maps/hosts.map)]

    {% for team in resources.teams.list() %}
    backend team_{{ team.metadata.name }} from web
      {% if team.spec.balance %}
      balance {{ team.spec.balance }}
      {% endif %}
      {% for address in team.spec.addresses %}
      server s{{ address }} {{ address }}:8080
      {% endfor %}
    {% endfor %}
