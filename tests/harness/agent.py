"""`tactile agent` and its HAProxy, on a pod address of their own."""

import os
import signal
import socket
import ssl
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from harness import network, tools
from harness.client import Proxy
from harness.haproxy import Master
from harness.lab import Lab
from harness.pki import Identity
from harness.program import Program

# All pods get the same haproxy.cfg and share a network namespace, so HAProxy takes its address from its environment.
LISTEN_ADDRESS = '"${POD_IP}"'


class Agent(Program):
    """`options` is laid over its command line."""

    def __init__(self, lab: Lab, name: str, series: str, ports: Proxy, port: int) -> None:
        self.address = network.new_pod()
        super().__init__(lab, name, Proxy(network.new_port(), 0, self.address))
        self.series = series
        self.proxy = Proxy(ports.http_port, ports.https_port, self.address)
        self.folder = self.scratch / "run"
        self.haproxy = Master(self.folder / "master.sock")
        self.environment = {"POD_IP": self.address}
        self.options: dict[str, object] = {}
        self.port = port
        self._tls = self.scratch / "tls"
        self._tls.mkdir()

    def mount(self, files: Mapping[str, str]) -> None:
        """Replaces the credentials as the kubelet does: all at once, by moving a link."""
        version = Path(tempfile.mkdtemp(prefix="..", dir=self._tls))
        for name, content in files.items():
            (version / name).write_text(content)
            if not (self._tls / name).is_symlink():
                (self._tls / name).symlink_to(f"..data/{name}")
        (self._tls / "..data_tmp").symlink_to(version.name)
        (self._tls / "..data_tmp").replace(self._tls / "..data")

    def launch(self) -> None:
        options = {
            "--dir": self.folder,
            "--tls-dir": self._tls,
            "--listen": f"{self.address}:{self.port}",
            "--healthz": f"{self.address}:{self._health.http_port}",
            "--haproxy": tools.haproxy(self.series),
        }
        self._run("agent", options | self.options, self.environment)

    def connect(self) -> socket.socket:
        """To the port on which it takes updates."""
        return socket.create_connection((self.address, self.port), timeout=10)

    def connect_as(self, identity: Identity | None) -> ssl.SSLSocket:
        """The same over TLS. Accepts any certificate."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        if identity:
            context.load_cert_chain(*identity.write(self.scratch / "client"))
        return context.wrap_socket(self.connect())

    def files(self) -> dict[str, bytes]:
        """The rendered files on disk, which may lag behind HAProxy."""
        paths = [self.folder / "haproxy.cfg"]
        paths += [path for folder in ("maps", "files", "ssl") for path in self.folder.glob(f"{folder}/*")]
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Pauses the agent and HAProxy."""
        haproxy = self.haproxy.processes()
        pids = [self.process.pid, haproxy.master, *haproxy.workers]
        try:
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
            yield
        finally:
            for pid in reversed(pids):
                os.kill(pid, signal.SIGCONT)

    def close(self) -> None:
        """Stops HAProxy too, which may outlive the agent."""
        super().close()
        self.haproxy.stop()
