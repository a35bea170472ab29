"""`tactile run`."""

import json
import re

from harness import network, tools
from harness.api import Object
from harness.client import Proxy
from harness.haproxy import Master
from harness.lab import Lab
from harness.program import Program

_REFERENCE = re.compile(r"(configmap|haproxytemplateconfig)/\S+/\S+")


class Controller(Program):
    """`options` is laid over its command line."""

    def __init__(self, lab: Lab, name: str, series: str) -> None:
        super().__init__(lab, name, Proxy(network.new_port(), 0))
        self.series = series
        self.kubeconfig = lab.cluster.kubeconfig
        self.config_file = self.scratch / "config.yaml"
        self.metrics_port = network.new_port()
        self.debug_port = network.new_port()
        self.options: dict[str, object] = {}

    def launch(self, config: Object | str | None = None) -> None:
        """Starts it, and does not wait.

        `config` is a spec, the text of a file, a reference such as configmap/NS/NAME, or None for the built-in default.
        """
        options: dict[str, object] = {
            "--haproxy": tools.haproxy(self.series),
            "--healthz-port": self._health.http_port,
            "--metrics-port": self.metrics_port,
            "--debug-port": self.debug_port,
            "--kubeconfig": self.kubeconfig,
        }
        if isinstance(config, str) and _REFERENCE.fullmatch(config):
            options["--config"] = config
        elif config is not None:
            self.config_file.write_text(config if isinstance(config, str) else json.dumps(config, indent=2))
            options["--config"] = self.config_file
        self._run("run", options | self.options)

    def start(self, config: Object | str | None = None) -> None:
        self.launch(config)
        self.wait_ready()

    def metrics(self) -> dict[str, float]:
        """By series, labels included."""
        lines = Proxy(self.metrics_port, 0).get("localhost", "/metrics").body.decode().splitlines()
        return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in lines if not line.startswith("#")}

    def status(self, *options: str) -> str:
        """What `tactile status` prints."""
        return tools.output(tools.tactile(), "status", "--address", f"127.0.0.1:{self.debug_port}", *options)


class Tactile(Controller):
    """With `--local`."""

    def __init__(self, lab: Lab, series: str = tools.HAPROXY_SERIES[-1], proxy: Proxy | None = None) -> None:
        super().__init__(lab, "tactile", series)
        self.proxy = proxy or Proxy(network.new_port(), network.new_port())
        self.folder = self.scratch / "run"
        self.haproxy = Master(self.folder / "master.sock")
        self.options |= {
            "--local": self.folder,
            "--http-port": self.proxy.http_port,
            "--https-port": self.proxy.https_port,
        }

    def close(self) -> None:
        """Stops HAProxy too, which may outlive Tactile."""
        super().close()
        self.haproxy.stop()
