"""What the controller and the agent have in common: a process, probes and a log."""

import json
import re
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from harness import tools, wait
from harness.api import Object
from harness.client import Proxy
from harness.lab import Lab
from harness.process import Process


class Program:
    """Keeps its folder and ports from one start to the next."""

    def __init__(self, lab: Lab, name: str, health: Proxy) -> None:
        self.name = name
        self.scratch = lab.new_folder(name)
        self._health = health
        self._process: Process | None = None

    @property
    def process(self) -> Process:
        assert self._process, f"{self.name} was not started"
        return self._process

    def _run(self, command: str, options: Mapping[str, object], env: Mapping[str, str] | None = None) -> None:
        """An option whose value is None is a flag."""
        arguments = [word for option in options.items() for word in option if word is not None]
        self._process = Process([tools.tactile(), command, *arguments], self.scratch / f"{self.name}.log", env)

    def probe(self, path: str) -> int:
        """The status of /healthz or /readyz."""
        return self._health.get("localhost", path).status

    def wait_healthy(self) -> None:
        self.process.wait_until(lambda: self.probe("/healthz") == 200, "it is alive")

    def wait_ready(self) -> None:
        self.process.wait_until(lambda: self.probe("/readyz") == 200, "it is ready")

    def records(self) -> list[Object]:
        """This start's log, without what HAProxy wrote."""
        return [json.loads(line) for line in re.findall(r'\{"time":.*\}(?=\n)', self.process.log())]

    def wait_for_log(self, *patterns: str, timeout: float = 20) -> None:
        """Waits for one line of this start's log that matches all the patterns."""

        def logged() -> bool:
            lines = self.process.log().splitlines()
            return any(all(re.search(pattern, line) for pattern in patterns) for line in lines)

        wait.until(logged, what=f"a log line with {patterns}", timeout=timeout)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.process.send(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send(signal.SIGCONT)

    def log_tail(self) -> str:
        return self._process.log_tail() if self._process else ""

    def close(self) -> None:
        if self._process:
            self._process.send(signal.SIGCONT)
            self._process.stop()
