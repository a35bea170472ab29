"""What follows a write: waiting for its effect on traffic, and for the work it caused to end."""

import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial

from cryptography.hazmat.primitives.serialization import Encoding

from bench import origin, usage
from bench.prober import Prober
from bench.routes import Route
from harness import wait
from harness.api import Object
from harness.haproxy import Master

TIMEOUT = 600

Effect = Callable[[], object]


def _until(probe: Callable[[], object], what: str) -> Effect:
    return partial(wait.until, probe, what=what, timeout=TIMEOUT)


@dataclass(frozen=True)
class Observer:
    """Most methods return an effect: a call that waits for it. Without a client, none waits."""

    # Each sample starts when these are idle. With none, it starts after a short pause.
    pids: Sequence[int]
    client: Prober | None = None
    haproxy: Master | None = None

    def answers(self, route: Route, outcomes: Container[str | int] | None = None) -> Effect:
        """By default, from its pods."""
        client, expected = self.client, outcomes or set(route.pods)
        return _until(lambda: not client or client.outcome(route) in expected, route.host)

    def uses_moved_pods(self, route: Route) -> Effect:
        """Among many pods it would take as many requests to meet a new one, so HAProxy is asked."""
        service, haproxy = route.service, self.haproxy
        if not haproxy or service.size == 2:
            return self.answers(route)
        question = f"@1 get weight {service.namespace}_{service.name}_80/{service.pods[1]}:{origin.PORT}"
        return _until(lambda: "initial" in haproxy.command(question), question)

    def adds_header(self, route: Route, name: str) -> Effect:
        client = self.client
        return _until(lambda: not client or name.encode() in client.get(route).lower(), name)

    def shows_certificate(self, route: Route) -> Effect:
        assert route.identity
        client, der = self.client, route.identity.certificate.public_bytes(Encoding.DER)
        return _until(lambda: not client or der in client.server_hello(route), f"the certificate of {route.host}")

    def time(self, write: Callable[[Object], Object], obj: Object, effect: Effect) -> float:
        usage.wait_until_quiet(self.pids, TIMEOUT)
        # Probing starts when the write has returned, so it takes no CPU from the API server.
        start = time.perf_counter()
        write(obj)
        effect()
        return time.perf_counter() - start
