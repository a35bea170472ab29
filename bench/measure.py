"""The measurements. The floor and every contender go through the same writes in the same order."""

import itertools
import random
import time
from collections.abc import Callable, Container, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from bench import usage
from bench.contenders import Contender
from bench.routes import Route
from harness import manifests, pki, wait
from harness.api import Api, Object
from harness.client import Http1, Proxy
from harness.lab import Lab

WARM_UP_SAMPLES = 3
COLD_STARTS = 3
TIMEOUT = 300

_new_route_numbers = itertools.count()


@dataclass
class Figures:
    """Times are in seconds."""

    new_route: list[float] = field(default_factory=list)
    endpoint_change: list[float] = field(default_factory=list)
    certificate_rotation: list[float] = field(default_factory=list)
    cold_start: list[float] = field(default_factory=list)
    resident_mib: dict[str, float] = field(default_factory=dict)

    def delays(self) -> dict[str, list[float]]:
        return {
            "new route": self.new_route,
            "endpoint change": self.endpoint_change,
            "new certificate": self.certificate_rotation,
        }


@dataclass(frozen=True)
class Observer:
    """What follows a write: waiting for its effect on traffic, and for the work it caused to end."""

    pids: Sequence[int]
    proxy: Proxy | None = None
    client: Http1 | None = None

    def answers(self, route: Route, outcomes: Container[str | int] | None = None) -> None:
        """By default, from its pods."""
        if client := self.client:
            expected = (outcomes or route.pods).__contains__
            wait.until(lambda: client.request(route.host).outcome, expected, what=route.host, timeout=TIMEOUT)

    def adds_header(self, route: Route, name: str) -> None:
        if client := self.client:
            wait.until(lambda: name in client.request(route.host).headers, what=name, timeout=TIMEOUT)

    def shows(self, route: Route, identity: pki.Identity) -> None:
        if proxy := self.proxy:
            wait.equal(lambda: proxy.certificate(route.host), identity.certificate, timeout=TIMEOUT)

    def time(self, write: Callable[[Object], Object], obj: Object, effect: Callable[[], None]) -> float:
        usage.wait_until_quiet(self.pids)
        # Probing starts when the write has returned, so it takes no CPU from the API server.
        start = time.perf_counter()
        write(obj)
        effect()
        return time.perf_counter() - start


def _time_rotations(api: Api, samples: int, observer: Observer) -> list[float]:
    route = Route(f"new{next(_new_route_numbers)}")
    first, *later = (pki.server(route.host) for _ in range(1 + WARM_UP_SAMPLES + samples))
    route.create_service(api)
    created = [api.create(route.secret(first)), api.create(route.secure_ingress())]
    observer.shows(route, first)
    times = [observer.time(api.replace, route.secret(each), partial(observer.shows, route, each)) for each in later]
    for obj in reversed(created):
        api.delete(obj)
    route.delete_service(api)
    return times[WARM_UP_SAMPLES:]


def _time_changes(api: Api, routes: Sequence[Route], samples: int, observer: Observer, figures: Figures) -> None:
    choose = random.Random(0).choice
    for _ in range(WARM_UP_SAMPLES + samples):
        # Each new route has a name and a Service not seen before, and goes again so that the size stays.
        new = Route(f"new{next(_new_route_numbers)}")
        new.create_service(api)
        observer.answers(new, [404])
        figures.new_route.append(observer.time(api.create, new.ingress(), partial(observer.answers, new)))
        api.delete(new.ingress())
        observer.answers(new, [404])
        new.delete_service(api)

        old = choose(routes)
        figures.endpoint_change.append(observer.time(api.replace, old.move(), partial(observer.answers, old)))
    del figures.new_route[:WARM_UP_SAMPLES], figures.endpoint_change[:WARM_UP_SAMPLES]
    figures.certificate_rotation = _time_rotations(api, samples, observer)


def floor(lab: Lab, routes: Sequence[Route], samples: int) -> Figures:
    """The round trip of the write itself, with no controller running."""
    figures = Figures()
    _time_changes(lab.cluster.api, routes, samples, Observer(lab.cluster.pids()), figures)
    return figures


def contender(lab: Lab, prepare: Callable[[Lab], Contender], routes: Sequence[Route], samples: int) -> Figures:
    api, figures = lab.cluster.api, Figures()
    for run in range(COLD_STARTS):
        with closing(prepare(lab)) as subject, closing(Http1(subject.proxy)) as client:
            ingress_class = api.create(manifests.ingress_class(controller=subject.controller))
            usage.wait_until_quiet(lab.cluster.pids())
            figures.cold_start.append(_cold_start(subject, client, routes))
            if run == COLD_STARTS - 1:
                programs = subject.pids()
                pids = [*lab.cluster.pids(), *itertools.chain(*programs.values())]
                _time_changes(api, routes, samples, Observer(pids, subject.proxy, client), figures)
                usage.wait_until_quiet(pids)
                figures.resident_mib = {name: usage.resident_mib(own) for name, own in programs.items()}
        api.delete(ingress_class)
    return figures


def _cold_start(subject: Contender, client: Http1, routes: Sequence[Route]) -> float:
    def serves(route: Route) -> bool:
        return client.request(route.host).outcome in route.pods

    start = time.perf_counter()
    subject.launch().wait_until(lambda: serves(routes[-1]), "it serves", TIMEOUT)
    elapsed = time.perf_counter() - start
    missing = [route.host for route in routes if not serves(route)]
    assert not missing, f"{subject.name} served its last route before {missing[:5]}, so the time is not that of a start"
    return elapsed
