"""The kinds of cluster that are measured."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.routes import NAMESPACE, Route, Service, create_all, objects_of
from harness import manifests
from harness.api import Object
from harness.cluster import Cluster

POLICIES: Sequence[dict[str, str]] = (
    {"whitelist-source-range": "10.0.0.0/8, 127.0.0.0/8", "limit-rps": "100000"},
    {"enable-cors": "true", "proxy-body-size": "8m", "proxy-read-timeout": "120"},
    {"rewrite-target": "/$1", "use-regex": "true"},
    {"upstream-vhost": "inner.test", "x-forwarded-prefix": "/shop"},
    {"affinity": "cookie"},
)

WATCHED: Object = {
    "ingresses": {"apiVersion": "networking.k8s.io/v1", "resources": "ingresses"},
    "services": {"apiVersion": "v1", "resources": "services"},
    "endpointslices": {
        "apiVersion": "discovery.k8s.io/v1",
        "resources": "endpointslices",
        "indexBy": ["metadata.namespace", "metadata.labels['kubernetes.io/service-name']"],
    },
}


def annotated(route: Route, number: int) -> Route:
    policy = POLICIES[number % len(POLICIES)]
    return replace(route, annotations={f"nginx.ingress.kubernetes.io/{key}": value for key, value in policy.items()})


def hand_written() -> Object:
    """A configuration with no library: a map of hosts, and a backend for each. It has no TLS."""
    config, hosts = (Path(__file__).with_name(f"by_map.{kind}.j2").read_text() for kind in ("cfg", "map"))
    return {
        "libraries": [],
        "watchedResources": WATCHED,
        "haproxyConfig": {"template": config},
        "maps": {"hosts.map": {"template": hosts}},
    }


@dataclass
class Scene:
    """Routes of one shape. Timed changes add more of the same."""

    name: str
    make: Callable[[str, int], Route] = lambda name, _: Route.plain(name)
    config: Object = field(default_factory=dict)
    routes: list[Route] = field(default_factory=list)
    _services: set[str] = field(default_factory=set)
    _namespaces: set[str] = field(default_factory=lambda: {NAMESPACE})
    _visitors: int = 0

    @property
    def has_tls(self) -> bool:
        return "haproxyConfig" not in self.config

    def grow(self, cluster: Cluster, size: int) -> None:
        added = [self.make(f"route{number}", number) for number in range(len(self.routes), size)]
        for name in {route.service.namespace for route in added} - self._namespaces:
            cluster.api.create(manifests.namespace(name))
            self._namespaces.add(name)
        create_all(cluster, objects_of(added))
        self.routes += added
        self._services |= {route.service.name for route in added}

    @contextmanager
    def visitor(self, cluster: Cluster) -> Iterator[Route]:
        """A route with a name not seen before. All its objects exist meanwhile, but for the Ingress."""
        self._visitors += 1
        route = self.make(f"new{self._visitors}", self._visitors % len(self.routes))
        shared = route.service.objects() if route.service.name in self._services else []
        objects = [obj for obj in objects_of([route]) if obj not in shared and obj["kind"] != "Ingress"]
        for obj in objects:
            cluster.api.create(obj)
        yield route
        for obj in objects:
            cluster.api.delete(obj)


def varied(size: int) -> Iterator[tuple[Scene, int]]:
    """Each with its number of routes. The names are for a `size` of 5,000, and the numbers follow it."""
    large, small = max(2, size * 2 // 5), max(2, size // 5)
    pool = [Service(f"pool{number}") for number in range(min(size, 50))]
    shared, crowded = Service("shared"), Service("crowded", size=large)

    def on_one_host(name: str, number: int) -> Route:
        return Route(name, pool[number % len(pool)], "one.test", f"/{name}")

    def in_own_namespace(name: str, number: int) -> Route:
        return Route.plain(name, Service(name, f"tenant{number}"))

    yield Scene(f"{size} paths on one host", on_one_host), size
    yield Scene(f"{large} endpoints of one Service", lambda name, _: Route.plain(name, crowded)), 1
    yield Scene(f"{small} Ingresses on one Service", lambda name, _: Route.plain(name, shared)), small
    yield Scene(f"{large} certificates", lambda name, _: Route.plain(name).secured()), large
    yield Scene(f"{small} namespaces", in_own_namespace), small
    yield Scene(f"{large} annotated routes", lambda name, number: annotated(Route.plain(name), number)), large
    yield Scene(f"{large} routes, own template", config=hand_written()), large
