"""Delays and starts. The floor and every contender go through the same kinds of write in the same order."""

import itertools
import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from statistics import median

from bench import usage
from bench.contenders import Contender
from bench.observer import TIMEOUT, Observer
from bench.prober import Prober
from bench.routes import Route, objects_of
from bench.shapes import Scene
from harness import manifests
from harness.cluster import Cluster
from harness.lab import Lab

WARM_UP_SAMPLES = 3
ROUNDS = 4
# In seconds. A series that has taken this long ends early, with one sample at least.
PATIENCE = 10

NEW_ROUTE, ENDPOINT_CHANGE, NEW_CERTIFICATE = CHANGES = ("new route", "endpoint change", "new certificate")
# Seconds, by the kind of change.
Delays = dict[str, list[float]]

# How Traefik is told to serve a route over TLS.
_OVER_TLS = {
    "traefik.ingress.kubernetes.io/router.entrypoints": "websecure",
    "traefik.ingress.kubernetes.io/router.tls": "true",
}


@dataclass
class Figures:
    delays: Delays = field(default_factory=dict)
    cold_starts: list[float] = field(default_factory=list)
    resident_mib: dict[str, float] = field(default_factory=dict)

    def add(self, delays: Delays) -> None:
        for change, times in delays.items():
            self.delays.setdefault(change, []).extend(times)

    def medians(self) -> dict[str, float]:
        return {change: median(times) for change, times in self.delays.items()}


def series(sample: Callable[[], float], count: int, warm_up: int = WARM_UP_SAMPLES) -> list[float]:
    deadline = time.monotonic() + PATIENCE
    times = [sample()]
    while len(times) < warm_up + count and time.monotonic() < deadline:
        times.append(sample())
    return times[min(warm_up, len(times) - 1) :]


class Changes:
    """Makes and times the changes of a scene. One further Ingress is there for its certificate."""

    def __init__(self, cluster: Cluster, scene: Scene) -> None:
        self._cluster, self._api, self._scene = cluster, cluster.api, scene
        self._secured = replace(Route.plain("secured"), annotations=_OVER_TLS).secured()
        self._choose = random.Random(0).choice
        for obj in objects_of([self._secured]):
            self._api.create(obj)

    def time(self, observer: Observer, samples: int) -> Delays:
        kinds = {ENDPOINT_CHANGE: self._move, NEW_CERTIFICATE: self._rotate, NEW_ROUTE: self._add}
        if not self._scene.has_tls:
            del kinds[NEW_CERTIFICATE]
        return {change: series(lambda: kinds[change](observer), samples) for change in kinds}  # noqa: B023

    def close(self) -> None:
        for obj in objects_of([self._secured]):
            self._api.delete(obj)

    def _move(self, observer: Observer) -> float:
        route = self._choose(self._scene.routes)
        return observer.time(self._api.replace, route.service.move(), observer.uses_moved_pods(route))

    def _rotate(self, observer: Observer) -> float:
        route = self._secured.secured()
        return observer.time(self._api.replace, route.secret(), observer.shows_certificate(route))

    def _add(self, observer: Observer) -> float:
        """The route goes again, so that the size stays."""
        with self._scene.visitor(self._cluster) as route:
            observer.answers(route, [404, 503])()
            delay = observer.time(self._api.create, route.ingress(), observer.answers(route))
            self._api.delete(route.ingress())
        return delay


@dataclass(frozen=True)
class Running:
    subject: Contender
    observer: Observer
    cold_start: float

    def resident_mib(self) -> dict[str, float]:
        return {program: usage.resident_mib(pids) for program, pids in self.subject.pids().items()}


@contextmanager
def running(lab: Lab, subject: Contender, scene: Scene) -> Iterator[Running]:
    def serves(route: Route) -> bool:
        return client.outcome(route) in route.pods

    api = lab.cluster.api
    with closing(subject), closing(Prober(subject.proxy)) as client:
        ingress_class = api.create(manifests.ingress_class(controller=subject.controller))
        usage.wait_until_quiet(lab.cluster.pids())
        start = time.perf_counter()
        subject.launch().wait_until(lambda: serves(scene.routes[-1]), "it serves", TIMEOUT)
        elapsed = time.perf_counter() - start
        missing = [route.name for route in scene.routes[:: 1 + len(scene.routes) // 500] if not serves(route)]
        assert not missing, f"{subject.name} served its last route before {missing[:5]}, so that was not its start"
        pids = [*lab.cluster.pids(), *itertools.chain(*subject.pids().values())]
        yield Running(subject, Observer(pids, client, subject.haproxy), elapsed)
    api.delete(ingress_class)


class Turns:
    """The floor and the contenders take turns, so that a slow minute of the machine falls on all alike."""

    def __init__(self, lab: Lab, scene: Scene, changes: Changes, samples: int) -> None:
        self._lab, self._scene, self._changes = lab, scene, changes
        self.rounds = min(samples, ROUNDS)
        self._samples = math.ceil(samples / self.rounds)

    def of_floor(self, figures: Figures) -> None:
        """The round trip of the write itself, with no controller running."""
        figures.add(self._changes.time(Observer(self._lab.cluster.pids()), self._samples))

    @contextmanager
    def of(self, subject: Contender, figures: Figures) -> Iterator[Running]:
        """It still runs, for further measurements."""
        with running(self._lab, subject, self._scene) as started:
            figures.cold_starts.append(started.cold_start)
            figures.add(self._changes.time(started.observer, self._samples))
            figures.resident_mib = started.resident_mib()
            yield started
