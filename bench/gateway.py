"""HTTPRoutes on one Gateway. Each contender writes the routes' status and the Gateway's attachedRoutes."""

import itertools
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from statistics import median

from bench import usage
from bench.contenders import Contender, NetworkedContender, TraefikContender
from bench.measure import PATIENCE, WARM_UP_SAMPLES
from bench.observer import TIMEOUT, Observer
from bench.prober import Prober
from bench.routes import NAMESPACE, Route, create_all
from bench.scaling import p99
from bench.targets import Targets
from harness import gateway_api, network, wait
from harness.api import Object
from harness.client import Proxy
from harness.lab import Lab

_TRAEFIK = "traefik.io/gateway-controller"
# Traefik's client makes five requests a second and has no option for more, so its samples wait for their turn.
_TRAEFIK_PAUSE = 0.5


@dataclass
class Delays:
    """In seconds."""

    new_route: list[float] = field(default_factory=list)
    its_status: list[float] = field(default_factory=list)
    edited_route: list[float] = field(default_factory=list)

    def by_name(self) -> dict[str, list[float]]:
        named = {"new route": self.new_route, "its status": self.its_status, "edited route": self.edited_route}
        return {name: times[min(WARM_UP_SAMPLES, len(times) - 1) :] for name, times in named.items() if times}


def _http_route(route: Route, **fields: object) -> Object:
    return gateway_api.route(NAMESPACE, route.name, gateway_api.rule(route.name, **fields), hosts=[route.host])


class Arena:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._api = lab.cluster.api
        self._ports = Proxy(network.new_port(), network.new_port())
        self._routes: list[Route] = []
        self._numbers = itertools.count()
        gateway_api.install(self._api)
        self._gateway = self._api.create(
            gateway_api.gateway(NAMESPACE, "edge", gateway_api.listener(self._ports.http_port))
        )
        self.grow(1)
        with self._running(self._new_traefik(), _TRAEFIK):
            self._traefiks_status = self._api.get(_http_route(self._routes[0]))["status"]

    def grow(self, size: int) -> None:
        added = [Route.plain(f"http{number}") for number in range(len(self._routes), size)]
        create_all(self._lab.cluster, [obj for each in added for obj in (*each.service.objects(), _http_route(each))])
        self._routes += added

    def floor(self, samples: int) -> Delays:
        return self._time_changes(Observer(self._lab.cluster.pids()), samples)

    def tactile(self, samples: int) -> Delays:
        with self._running(NetworkedContender(self._lab), gateway_api.CONTROLLER) as observer:
            return self._time_changes(observer, samples)

    def traefik(self, samples: int) -> Delays:
        """It finds its status written, or it would spend minutes on that before it served."""
        for route in self._routes:
            self._api.patch_status(_http_route(route), {"parents": [self._traefiks_entry(route)]})
        with self._running(self._new_traefik(), _TRAEFIK) as observer:
            return self._time_changes(observer, samples, _TRAEFIK_PAUSE)

    def _traefiks_entry(self, route: Route) -> Object:
        entry = self._traefiks_status["parents"][0]
        observed = {"observedGeneration": self._api.get(_http_route(route))["metadata"]["generation"]}
        return dict(entry, conditions=[condition | observed for condition in entry["conditions"]])

    def _new_traefik(self) -> Contender:
        return TraefikContender(self._lab, "kubernetesGateway", self._ports)

    @contextmanager
    def _running(self, subject: Contender, controller: str) -> Iterator[Observer]:
        gateway_class = self._api.create(gateway_api.gateway_class(controller))
        proxy = Proxy(self._ports.http_port, 0, subject.proxy.address)
        with closing(subject), closing(Prober(proxy)) as client:
            last = self._routes[-1]
            subject.launch().wait_until(lambda: client.outcome(last) in last.pods, "it serves", TIMEOUT)
            pids = [*self._lab.cluster.pids(), *itertools.chain(*subject.pids().values())]
            wait.until(lambda: controller in str(self._api.get(_http_route(last))), what="the status", timeout=TIMEOUT)
            usage.wait_until_quiet(pids, TIMEOUT)
            yield Observer(pids, client)
        self._api.delete(gateway_class)

    def _wait_for_status(self, routes: Sequence[Route]) -> None:
        """Of the last, and the count of all."""
        wait.until(lambda: self._api.get(_http_route(routes[-1])).get("status"), what="its status", timeout=TIMEOUT)
        wait.equal(
            lambda: self._api.get(self._gateway)["status"]["listeners"][0]["attachedRoutes"],
            len(routes),
            timeout=TIMEOUT,
        )

    def _time_changes(self, observer: Observer, samples: int, pause: float = 0) -> Delays:
        api, delays, choose = self._api, Delays(), random.Random(0).choice
        deadline = time.monotonic() + PATIENCE
        for _ in range(WARM_UP_SAMPLES + samples):
            if time.monotonic() > deadline:
                break
            new = Route.plain(f"fresh{next(self._numbers)}")
            new.service.create(api)
            time.sleep(pause)
            delays.new_route.append(observer.time(api.create, _http_route(new), observer.answers(new)))
            if observer.client:
                start = time.perf_counter()
                self._wait_for_status([*self._routes, new])
                delays.its_status.append(delays.new_route[-1] + time.perf_counter() - start)
            api.delete(_http_route(new))
            observer.answers(new, [404])()
            new.service.delete(api)

            # The edit sets a response header whose name is new.
            old, name = choose(self._routes), f"x-{new.name}"
            header = gateway_api.filter_of("ResponseHeaderModifier", set=gateway_api.pairs({name: "1"}))
            time.sleep(pause)
            edited = _http_route(old, filters=[header])
            delays.edited_route.append(observer.time(api.apply, edited, observer.adds_header(old, name)))
        return delays


def compare(lab: Lab, sizes: Sequence[int], samples: int, targets: Targets) -> None:
    arena = Arena(lab)
    for size in sizes:
        arena.grow(size)
        print(f"\n{size} HTTPRoutes; median and p99 in ms")
        medians = {}
        for name, run in (("the write", arena.floor), ("Tactile", arena.tactile), ("Traefik", arena.traefik)):
            delays = run(samples).by_name()
            cells = (f"{change} {median(t) * 1000:.1f} {p99(t) * 1000:.1f}" for change, t in delays.items())
            print(f"{name:<16}{', '.join(cells)}", flush=True)
            medians[name] = median(delays["new route"])
        for peer, limit in (("the write", 2.5), ("Traefik", 0.5)):
            targets.at_most(f"Median, new HTTPRoute at {size}", medians["Tactile"] / medians[peer], limit, f"× {peer}")
