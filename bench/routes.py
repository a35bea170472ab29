"""The objects in the cluster: each route is an Ingress with its own Service and two endpoints."""

from dataclasses import dataclass, field

from harness import manifests, network
from harness.api import Api, Object
from harness.pki import Identity

NAMESPACE = "default"


@dataclass
class Route:
    name: str
    pods: list[str] = field(default_factory=list)

    @property
    def host(self) -> str:
        return f"{self.name}.test"

    def ingress(self) -> Object:
        return manifests.ingress(NAMESPACE, self.name, manifests.rule(self.host, manifests.path("/", self.name)))

    def secure_ingress(self) -> Object:
        """With the Secret of its own name. The annotations are how Traefik is told to serve it over TLS."""
        obj = self.ingress()
        obj["spec"]["tls"] = [{"secretName": self.name, "hosts": [self.host]}]
        prefix = "traefik.ingress.kubernetes.io/router"
        return manifests.annotated(obj, {f"{prefix}.entrypoints": "websecure", f"{prefix}.tls": "true"})

    def secret(self, identity: Identity) -> Object:
        return manifests.tls_secret(NAMESPACE, self.name, identity.certificate_pem, identity.key_pem)

    def move(self) -> Object:
        """Takes two new pods, and returns the EndpointSlice to write."""
        self.pods = [network.new_pod(), network.new_pod()]
        return manifests.endpoint_slice(NAMESPACE, self.name, self.pods)

    def create_service(self, api: Api) -> None:
        api.create(manifests.service(NAMESPACE, self.name))
        api.create(self.move())

    def delete_service(self, api: Api) -> None:
        api.delete(manifests.service(NAMESPACE, self.name))
        api.delete(manifests.endpoint_slice(NAMESPACE, self.name, self.pods))


def grow(api: Api, routes: list[Route], size: int) -> None:
    while len(routes) < size:
        route = Route(f"route{len(routes)}")
        route.create_service(api)
        api.create(route.ingress())
        routes.append(route)
