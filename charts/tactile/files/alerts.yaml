# The chart puts in the labels that select one installation's controllers.
groups:
  - name: tactile
    rules:
      - alert: TactileNoLeader
        expr: absent(tactile_leader{SCOPE} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No controller leads. The proxies serve, but no change reaches them.
      - alert: TactileCycleFailing
        expr: max by (namespace, job) (tactile_cycle_failing{SCOPE}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: An error keeps changes from shipping. `tactile status` names it.
      - alert: TactilePodsBehind
        expr: max by (namespace, job) (tactile_pods_behind{SCOPE}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} proxies don't take changes. `tactile status` on the leader names them."
      - alert: TactileWatchStale
        expr: max by (namespace, job, resource) (tactile_watch_staleness_seconds{SCOPE}) > 300
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The watch of {{ $labels.resource }} has been silent for 5 minutes.
      - alert: TactileConfigInvalid
        expr: min by (namespace, job) (tactile_config_valid{SCOPE}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The latest configuration isn't in use. Its condition Ready says why.
      - alert: TactileObjectsRejected
        expr: max by (namespace, job, resource) (tactile_rejected_objects{SCOPE}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.resource }} are set aside. Each has an Event that says why."
      - alert: TactileCredentialsExpiring
        expr: min by (namespace, job) (tactile_credentials_expiry_timestamp_seconds{SCOPE}) - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The controller's credentials end within 14 days, and haven't been renewed.
      - alert: TactileCertificateExpiring
        expr: min by (namespace, job, file) (tactile_certificate_expiry_timestamp_seconds{SCOPE}) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The certificate {{ $labels.file }} ends within 7 days.
