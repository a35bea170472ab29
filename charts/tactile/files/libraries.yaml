# What the rights depend on, of the bundled libraries in the binary.
base:
  services: {apiVersion: v1, resources: services}
  endpointslices: {apiVersion: discovery.k8s.io/v1, resources: endpointslices}
  secrets: {apiVersion: v1, resources: secrets, store: on-demand}
ingress: &ingress
  ingresses: {apiVersion: networking.k8s.io/v1, resources: ingresses, ignoreFields: [status]}
  ingressclasses: {apiVersion: networking.k8s.io/v1, resources: ingressclasses}
gateway:
  gatewayclasses: {apiVersion: gateway.networking.k8s.io/v1, resources: gatewayclasses, ignoreFields: [status]}
  gateways: {apiVersion: gateway.networking.k8s.io/v1, resources: gateways, ignoreFields: [status]}
  listenersets: {apiVersion: gateway.networking.k8s.io/v1, resources: listenersets, ignoreFields: [status]}
  httproutes: {apiVersion: gateway.networking.k8s.io/v1, resources: httproutes, ignoreFields: [status]}
  grpcroutes: {apiVersion: gateway.networking.k8s.io/v1, resources: grpcroutes, ignoreFields: [status]}
  tlsroutes: {apiVersion: gateway.networking.k8s.io/v1, resources: tlsroutes, ignoreFields: [status]}
  tcproutes: {apiVersion: gateway.networking.k8s.io/v1, resources: tcproutes, ignoreFields: [status]}
  backendtlspolicies: {apiVersion: gateway.networking.k8s.io/v1, resources: backendtlspolicies, ignoreFields: [status]}
  referencegrants: {apiVersion: gateway.networking.k8s.io/v1beta1, resources: referencegrants}
  namespaces: {apiVersion: v1, resources: namespaces}
  configmaps: &configmaps {apiVersion: v1, resources: configmaps, store: on-demand}
nginx: {<<: *ingress, configmaps: *configmaps}
haproxy-org: *ingress
haproxy-ingress: *ingress
