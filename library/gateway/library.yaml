# The Gateway API. Each kind starts when its definition appears.
libraries: [base]
watchedResources:
  gateways: &kind
    apiVersion: gateway.networking.k8s.io/v1
    resources: gateways
    ignoreFields: [status, "metadata.annotations['kubectl.kubernetes.io/last-applied-configuration']"]
    optional: true
    onError: isolate
  gatewayclasses: {<<: *kind, resources: gatewayclasses, indexBy: [metadata.name]}
  listenersets: {<<: *kind, resources: listenersets}
  httproutes: {<<: *kind, resources: httproutes}
  grpcroutes: {<<: *kind, resources: grpcroutes}
  tlsroutes: {<<: *kind, resources: tlsroutes}
  tcproutes: {<<: *kind, resources: tcproutes}
  backendtlspolicies: {<<: *kind, resources: backendtlspolicies}
  referencegrants:
    apiVersion: gateway.networking.k8s.io/v1beta1
    resources: referencegrants
    optional: true
    onError: isolate
  namespaces:
    apiVersion: v1
    resources: namespaces
    indexBy: [metadata.name]
    ignoreFields: [metadata.annotations]
    onError: isolate
  configmaps:
    apiVersion: v1
    resources: configmaps
    store: on-demand
    ignoreFields: [metadata.annotations]
    onError: isolate
templatingSettings:
  extraContext:
    gatewayControllerName: tactile.dev/gateway-controller
    gatewayServiceModel: ""
    gatewayServiceAnnotations: {}
    gatewayServiceAliases: false
    gatewayClusterDomain: cluster.local
    gatewayPodPorts: {first: 20000, last: 29999}
    gatewayReservedPorts: [5555, 8181, 8182, 8183, 9281, 9443]
    gatewayLowestPort: 1024
