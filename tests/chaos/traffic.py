"""Requests to every pod: to a route that must answer, and to routes that must not."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPException

from harness import wait
from harness.agent import Agent
from harness.load import Load

_PAUSE = 0.2


class Traffic:
    def __init__(self, pods: Sequence[Agent], host: str, its_pod: str, protected: Sequence[tuple[str, str]]) -> None:
        self.attempts = 0
        self._host, self._its_pod = host, its_pod
        self._loads: list[tuple[Agent, Load]] = []
        self._running = {pod.name: ExitStack() for pod in pods}
        self._breaches: list[str] = []
        self._stopping = threading.Event()
        for pod in pods:
            self._load(pod)
        self._intruder = threading.Thread(target=self._try_protected, args=(pods, protected), daemon=True)
        self._intruder.start()

    @property
    def requests(self) -> int:
        return sum(load.requests for _, load in self._loads)

    @contextmanager
    def sparing(self, pod: Agent) -> Iterator[None]:
        """For a fault that ends its HAProxy. Once the pod says that it is ready again, it must serve."""
        self._running[pod.name].close()
        yield
        pod.wait_ready()
        self._load(pod)

    def check(self) -> None:
        attempts = self.attempts
        wait.until(lambda: self.attempts > attempts, what="a request to a protected route")
        assert not self._breaches, f"protected routes were open: {self._breaches[:5]}"
        failures = [f"{pod.name}: {failure}" for pod, load in self._loads for failure in load.failures]
        assert not failures, f"{len(failures)} requests to the untouched route failed: {failures[:5]}"

    def close(self) -> None:
        self._stopping.set()
        self._intruder.join()
        for stack in self._running.values():
            with suppress(AssertionError):  # That is for `check` to report.
                stack.close()

    def _load(self, pod: Agent) -> None:
        load = Load(pod.proxy, self._host, lambda reply: reply.outcome == self._its_pod, _PAUSE)
        self._loads.append((pod, self._running[pod.name].enter_context(load)))

    def _try_protected(self, pods: Sequence[Agent], protected: Sequence[tuple[str, str]]) -> None:
        for (host, path), pod, tls in itertools.cycle(itertools.product(protected, pods, (False, True))):
            if self._stopping.wait(_PAUSE / 20):
                return
            with suppress(OSError, HTTPException):
                status = pod.proxy.get(host, path, tls=tls).status
                self.attempts += 1
                if status == 200:
                    self._breaches.append(f"{pod.name}: {host}{path}")
