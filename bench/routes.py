"""The objects in the cluster. By default, a route is an Ingress with its own host, Service and two endpoints."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

from bench import origin
from harness import manifests, network, pki
from harness.api import Api, Object
from harness.cluster import Cluster

NAMESPACE = "default"
_WRITERS = 4


@dataclass
class Service:
    name: str
    namespace: str = NAMESPACE
    size: int = 2
    pods: list[str] = field(init=False)

    # What Kubernetes puts into one EndpointSlice.
    SLICE = 100

    def __post_init__(self) -> None:
        self.pods = [network.new_pod() for _ in range(self.size)]

    def objects(self) -> list[Object]:
        return [manifests.service(self.namespace, self.name), *map(self._slice, range(0, self.size, self.SLICE))]

    def move(self) -> Object:
        """Replaces its first two pods, and returns the EndpointSlice to write."""
        self.pods[:2] = network.new_pod(), network.new_pod()
        return self._slice(0)

    def create(self, api: Api) -> None:
        for obj in self.objects():
            api.create(obj)

    def delete(self, api: Api) -> None:
        for obj in self.objects():
            api.delete(obj)

    def _slice(self, start: int) -> Object:
        pods = self.pods[start : start + self.SLICE]
        return manifests.endpoint_slice(self.namespace, self.name, pods, {"http": origin.PORT}, str(start))


@dataclass
class Route:
    name: str
    service: Service
    host: str
    path: str = "/"
    annotations: Mapping[str, str] = field(default_factory=dict)
    # With one, it also has a Secret of its own name.
    identity: pki.Identity | None = None

    @classmethod
    def plain(cls, name: str, service: Service | None = None) -> Route:
        return cls(name, service or Service(name), f"{name}.test")

    def secured(self) -> Route:
        self.identity = pki.server(self.host)
        return self

    @property
    def pods(self) -> list[str]:
        return self.service.pods

    def ingress(self) -> Object:
        rule = manifests.rule(self.host, manifests.path(self.path, self.service.name))
        tls = {self.name: [self.host]} if self.identity else None
        obj = manifests.ingress(self.service.namespace, self.name, rule, tls=tls)
        return manifests.annotated(obj, self.annotations) if self.annotations else obj

    def secret(self) -> Object:
        assert self.identity
        pair = self.identity.certificate_pem, self.identity.key_pem
        return manifests.tls_secret(self.service.namespace, self.name, *pair)


def objects_of(routes: Iterable[Route]) -> list[Object]:
    """Each once."""
    routes = list(routes)
    services = {(route.service.namespace, route.service.name): route.service for route in routes}
    objects = [obj for service in services.values() for obj in service.objects()]
    return objects + [route.secret() for route in routes if route.identity] + [route.ingress() for route in routes]


def create_all(cluster: Cluster, objects: list[Object]) -> None:
    """In no particular order."""

    def create_share(first: int) -> None:
        with closing(cluster.connect()) as api:
            for obj in objects[first::_WRITERS]:
                api.create(obj)

    with ThreadPoolExecutor(_WRITERS) as writers:
        list(writers.map(create_share, range(_WRITERS)))
