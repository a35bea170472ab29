# One image holds both Tactile and HAProxy, so the controller checks with the HAProxy that the proxies run.
image:
  # Where you pushed the result of `make image`.
  repository: localhost/tactile
  # The chart's appVersion if empty.
  tag: ""
  # Such as sha256:…; it wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The spec of the HAProxyTemplateConfig. Only a change of a port restarts pods. The chart adds the fleet,
# the ports, the class and the published Service, and gives the controller the rights for `watchedResources`.
config: {}

ingressClass:
  create: true
  name: tactile
  # Also serve the Ingresses that name no class.
  default: false

gateway:
  # A GatewayClass with the IngressClass's name, if the cluster has that kind.
  createClass: true
  # Each Gateway gets a Service like `service`, with these annotations. If null, it gets those of `service`.
  serviceAnnotations: null
  # Also give each Gateway an ExternalName Service in its own namespace. The controller may then write Services anywhere.
  aliases: false

service:
  type: LoadBalancer
  # Local keeps the client's address. It has no meaning for a ClusterIP.
  externalTrafficPolicy: Local
  annotations: {}
  nodePorts: {}
  # Further fields of its spec, such as loadBalancerClass, loadBalancerSourceRanges or ipFamilyPolicy.
  spec: {}

proxy:
  # Or DaemonSet.
  kind: Deployment
  replicas: 2
  # TCP ports by name, the same on the pods and on the Service. Add those that your own templates bind.
  ports:
    http: 80
    https: 443
  # Open them on each node too. The namespace then needs the `privileged` Pod Security level.
  hostPorts: false
  # The networks of a load balancer that speaks the PROXY protocol, such as [10.0.0.0/24].
  proxyProtocolFrom: []
  drain:
    # A stopping pod accepts connections for this long. It must cover your load balancer's health checks.
    delaySeconds: 15
    # Open connections then have this long to end.
    timeoutSeconds: 60
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    # Of the CPU request.
    targetCPUUtilizationPercentage: 70
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests:
      cpu: 100m
      memory: 192Mi
  podAnnotations: {}
  podLabels: {}
  env: []
  volumes: []
  volumeMounts: []
  # Further fields of the pod's spec, such as nodeSelector, tolerations or priorityClassName.
  podSpec: {}

controller:
  replicas: 2
  logLevel: info
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests:
      cpu: 50m
      memory: 192Mi
  podAnnotations: {}
  podLabels: {}
  env: []
  # A file that your templates name by its path must be here too, for `haproxy -c`.
  volumes: []
  volumeMounts: []
  podSpec: {}

webhook:
  enabled: true
  # Let through a `config` that sets aside objects which are served now.
  allowRejections: false

# For the agents' connections and the webhook. By default the controller issues and renews them.
certificates:
  certManager: false

rbac:
  # The kinds that your templates `apply`, such as [{apiGroups: [""], resources: [services]}].
  applied: []
  # Further rules for the whole cluster.
  extraRules: []

# Closes the agents' port to all but the controllers.
networkPolicy:
  enabled: true

# The first two need the Prometheus Operator.
monitoring:
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
