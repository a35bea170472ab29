"""Steady traffic that counts every failed request."""

import random
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from typing import Self

from harness import wait
from harness.client import Http1, Http2, Proxy, Reply

# With short idle spells a reload meets connections both in and between requests; the second case is the harder one.
_LONGEST_PAUSE = 0.01


class Load:
    """While entered, requests `host` on every kind of connection. Only a 200 that `accept` takes is no failure."""

    def __init__(
        self, proxy: Proxy, host: str, accept: Callable[[Reply], bool] = lambda _: True, pause: float = _LONGEST_PAUSE
    ) -> None:
        self._pause = pause
        self.failures: list[str] = []
        self._host = host
        self._accept = accept
        self._stopping = threading.Event()
        self._sent: Counter[str] = Counter()
        clients: dict[str, tuple[Http1 | Http2, bool]] = {
            "HTTP/1.1": (Http1(proxy), True),
            "HTTP/1.1, new connections": (Http1(proxy), False),
            "TLS": (Http1(proxy, tls=True), True),
            "TLS, new connections": (Http1(proxy, tls=True), False),
            "HTTP/2": (Http2(proxy), True),
        }
        self._threads = {kind: threading.Thread(target=self._run, args=(kind, *how)) for kind, how in clients.items()}

    def __enter__(self) -> Self:
        for thread in self._threads.values():
            thread.daemon = True
            thread.start()
        self.advance()
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                self.advance()
        finally:
            self._stopping.set()
            for thread in self._threads.values():
                thread.join()

    @property
    def requests(self) -> int:
        return self._sent.total()

    def advance(self, requests: int = 5) -> None:
        """Waits until every kind of connection has made that many more requests."""
        goals = {kind: self._sent[kind] + requests for kind in self._threads}
        wait.until(lambda: all(self._sent[kind] >= goal for kind, goal in goals.items()), what="the load to advance")

    def _run(self, kind: str, client: Http1 | Http2, keep_alive: bool) -> None:
        pauses = random.Random(kind)
        with closing(client):
            while not self._stopping.wait(pauses.uniform(0, self._pause)):
                try:
                    reply = client.request(self._host)
                    if reply.status != 200 or not self._accept(reply):
                        self.failures.append(f"{kind}: {reply}")
                except Exception as error:
                    self.failures.append(f"{kind}: {error!r}, at {datetime.now(UTC):%T.%f}")
                if not keep_alive:
                    client.close()
                self._sent[kind] += 1
