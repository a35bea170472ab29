"""`tactile run --local`."""

import json
import re
from pathlib import Path

from harness import network, tools, wait
from harness.api import Object
from harness.client import Proxy
from harness.haproxy import Master
from harness.lab import Lab
from harness.process import Process


class Tactile:
    """Keeps its folder and ports from one start to the next."""

    def __init__(self, lab: Lab, series: str = tools.HAPROXY_SERIES[-1], proxy: Proxy | None = None) -> None:
        self.series = series
        self.proxy = proxy or Proxy(network.new_port(), network.new_port())
        self.kubeconfig = lab.cluster.kubeconfig
        self.scratch = lab.new_folder("tactile")
        self.folder = self.scratch / "run"
        self.config_file = self.scratch / "config.yaml"
        self.haproxy = Master(self.folder / "master.sock")
        self.metrics_port = network.new_port()
        self.debug_port = network.new_port()
        self._health = Proxy(network.new_port(), 0)
        self._process: Process | None = None

    @property
    def process(self) -> Process:
        assert self._process, "Tactile was not started"
        return self._process

    def launch(self, config: Object | str | None = None) -> None:
        """Starts it on a spec, on the text of a file, or on the built-in default, and does not wait."""
        options: dict[str, Path | int] = {
            "--local": self.folder,
            "--haproxy": tools.haproxy(self.series),
            "--http-port": self.proxy.http_port,
            "--https-port": self.proxy.https_port,
            "--healthz-port": self._health.http_port,
            "--metrics-port": self.metrics_port,
            "--debug-port": self.debug_port,
            "--kubeconfig": self.kubeconfig,
        }
        if config is not None:
            self.config_file.write_text(config if isinstance(config, str) else json.dumps(config, indent=2))
            options["--config"] = self.config_file
        arguments = [word for option in options.items() for word in option]
        self._process = Process([tools.tactile(), "run", *arguments], self.scratch / "tactile.log")

    def start(self, config: Object | str | None = None) -> None:
        self.launch(config)
        self.wait_ready()

    def wait_ready(self) -> None:
        self.process.wait_until(lambda: self.probe("/readyz") == 200, "it is ready")

    def probe(self, path: str) -> int:
        """The status of /healthz or /readyz."""
        return self._health.get("localhost", path).status

    def wait_for_log(self, *patterns: str, timeout: float = 20) -> None:
        """Waits for one line of this start's log that matches all the patterns."""

        def logged() -> bool:
            lines = self.process.log().splitlines()
            return any(all(re.search(pattern, line) for pattern in patterns) for line in lines)

        wait.until(logged, what=f"a log line with {patterns}", timeout=timeout)

    def log_tail(self) -> str:
        return self._process.log_tail() if self._process else ""

    def close(self) -> None:
        """Stops HAProxy too, which may outlive Tactile."""
        if self._process:
            self._process.stop()
        self.haproxy.stop()
