addresses-are-published:
  extraContext: {publishService: "", publishAddresses: [192.0.2.1, lb.example.test]}
  assertions:
    - type: equals
      target: status:ingresses/default/shop
      expected: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {hostname: lb.example.test}]}}
