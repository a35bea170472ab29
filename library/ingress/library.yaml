# networking.k8s.io/v1 Ingress.
libraries: [base]
watchedResources:
  ingresses:
    apiVersion: networking.k8s.io/v1
    resources: ingresses
    ignoreFields: [status, "metadata.annotations['kubectl.kubernetes.io/last-applied-configuration']"]
    onError: isolate
    enableValidationWebhook: true
  ingressclasses:
    apiVersion: networking.k8s.io/v1
    resources: ingressclasses
    indexBy: [metadata.name]
    onError: isolate
templatingSettings:
  extraContext:
    ingressClassName: tactile
    ingressControllerName: tactile.dev/ingress-controller
    shadowedClasses: []
    ingressDefaults: ""
    defaultAnnotations: {}
    sharedNamespaces: []
    allowRawSnippets: false
    # The annotation libraries add theirs. "ingress-annotations" describes one.
    annotationFamilies: {}
    publishService: ""
    publishAddresses: []
