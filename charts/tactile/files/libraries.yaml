# What the rights depend on, of the bundled libraries in the binary.
base:
  services: {apiVersion: v1, resources: services}
  endpointslices: {apiVersion: discovery.k8s.io/v1, resources: endpointslices}
  secrets: {apiVersion: v1, resources: secrets, store: on-demand}
ingress:
  ingresses: {apiVersion: networking.k8s.io/v1, resources: ingresses, ignoreFields: [status]}
  ingressclasses: {apiVersion: networking.k8s.io/v1, resources: ingressclasses}
