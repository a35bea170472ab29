apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sites.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Site, plural: sites}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Host, type: string, jsonPath: .spec.host}
        - {name: State, type: string, jsonPath: ".status.conditions[0].reason"}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [host, service, port]
              properties:
                host: {type: string, maxLength: 253, pattern: '^[a-z0-9-]+(\.[a-z0-9-]+)*$'}
                service: {type: string, maxLength: 63, pattern: "^[a-z0-9-]+$"}
                port: {type: integer, minimum: 1, maximum: 65535}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
