# Turns the rows of the tables `routes` and `tls` into HAProxy's configuration.
watchedResources:
  services:
    apiVersion: v1
    resources: services
    onError: isolate
  endpointslices:
    apiVersion: discovery.k8s.io/v1
    resources: endpointslices
    indexBy: [metadata.namespace, "metadata.labels['kubernetes.io/service-name']"]
    ignoreFields: [metadata.annotations, metadata.generation]
    onError: isolate
  secrets:
    apiVersion: v1
    resources: secrets
    store: on-demand
    fieldSelector: type!=helm.sh/release.v1
    ignoreFields: [metadata.annotations]
    onError: isolate
templatingSettings:
  extraContext:
    httpPort: 8080
    httpsPort: 8443
    listenAddresses: [0.0.0.0, "::"]
    proxyProtocolFrom: []
    accessLog: true
    haproxyMetricsPort: 0
    nameservers: []
    verifyOutboundTLS: false
