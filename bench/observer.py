"""What follows a write: waiting for its effect on traffic, and for the work it caused to end."""

import ssl
import time
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from cryptography.hazmat.primitives.serialization import Encoding

from bench import usage
from bench.routes import Route
from harness import wait
from harness.api import Object
from harness.client import Http1, Proxy
from harness.haproxy import Master

TIMEOUT = 600
_SERVER_HELLO_DONE = b"\x0e\0\0\0"

Effect = Callable[[], object]


def _client_hello(host: str) -> bytes:
    """For TLS 1.2, where the certificate comes in the clear. So a probe costs the client no cryptography."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    sent = ssl.MemoryBIO()
    with suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname=host).do_handshake()
    return sent.read()


def _server_hello(proxy: Proxy, hello: bytes) -> bytes:
    with Proxy(proxy.https_port, 0, proxy.address).connect() as connection:
        connection.sendall(hello)
        answer = b""
        while not answer.endswith(_SERVER_HELLO_DONE) and (more := connection.recv(65536)):
            answer += more
        return answer


def _until(probe: Callable[[], object], what: str) -> Effect:
    return partial(wait.until, probe, what=what, timeout=TIMEOUT)


@dataclass(frozen=True)
class Observer:
    """Most methods return an effect: a call that waits for it. Without a proxy, none waits."""

    # Each sample starts when these are idle. With none, it starts after a short pause.
    pids: Sequence[int]
    proxy: Proxy | None = None
    client: Http1 | None = None
    haproxy: Master | None = None

    def answers(self, route: Route, outcomes: Container[str | int] | None = None) -> Effect:
        """By default, from its pods."""
        client, expected = self.client, outcomes or set(route.pods)
        return _until(lambda: not client or client.request(route.host, route.path).outcome in expected, route.host)

    def uses_moved_pods(self, route: Route) -> Effect:
        """Among many pods it would take as many requests to meet a new one, so HAProxy is asked."""
        service, haproxy = route.service, self.haproxy
        if not haproxy or service.size == 2:
            return self.answers(route)
        question = f"@1 get weight {service.namespace}_{service.name}_80/{service.pods[1]}:{service.port}"
        return _until(lambda: "initial" in haproxy.command(question), question)

    def adds_header(self, route: Route, name: str) -> Effect:
        client = self.client
        return _until(lambda: not client or name in client.request(route.host).headers, name)

    def shows_certificate(self, route: Route) -> Effect:
        assert route.identity
        proxy, hello, der = self.proxy, _client_hello(route.host), route.identity.certificate.public_bytes(Encoding.DER)
        return _until(lambda: not proxy or der in _server_hello(proxy, hello), f"the certificate of {route.host}")

    def time(self, write: Callable[[Object], Object], obj: Object, effect: Effect) -> float:
        usage.wait_until_quiet(self.pids, TIMEOUT)
        # Probing starts when the write has returned, so it takes no CPU from the API server.
        start = time.perf_counter()
        write(obj)
        effect()
        return time.perf_counter() - start
