"""The controllers under test, behind one interface. None logs requests."""

import json
from typing import Protocol

from harness import manifests, network, pki, tools
from harness.api import Object
from harness.client import Proxy
from harness.fleet import Fleet
from harness.haproxy import Master
from harness.lab import Lab
from harness.process import Process


class Contender(Protocol):
    """Making one prepares its files; `launch` is what a cold start times."""

    name: str
    controller: str
    proxy: Proxy
    haproxy: Master | None

    def launch(self) -> Process: ...

    def pids(self) -> dict[str, list[int]]:
        """All its processes, by program."""
        ...

    def close(self) -> None: ...


class NetworkedContender:
    """A controller, and one agent over mutual TLS. The agent is up and waiting when the controller starts."""

    name = "Tactile"
    controller = manifests.CONTROLLER

    def __init__(self, lab: Lab, config: Object | None = None, series: str = tools.HAPROXY_SERIES[-1]) -> None:
        self._fleet = Fleet(lab, [series], replicas=1)
        (self._controller,), (self.pod,) = self._fleet.controllers, self._fleet.pods
        self.proxy = self.pod.proxy
        self.haproxy: Master | None = self.pod.haproxy
        self._fleet.configure({"controller": None}, config or {})  # With the default pacing.
        self._fleet.start_pods()

    def launch(self) -> Process:
        self._controller.launch(self._fleet.config.reference)
        return self._controller.process

    def pids(self) -> dict[str, list[int]]:
        haproxy = self.pod.haproxy.processes()
        return {
            "controller": [self._controller.process.pid],
            "agent": [self.pod.process.pid],
            "haproxy": [haproxy.master, *haproxy.workers],
        }

    def close(self) -> None:
        self._fleet.close()


class TraefikContender:
    name = "Traefik"
    controller = "traefik.io/ingress-controller"
    haproxy: Master | None = None

    def __init__(self, lab: Lab, provider: str = "kubernetesIngress", proxy: Proxy | None = None) -> None:
        self.proxy = proxy or Proxy(network.new_port(), network.new_port())
        self._provider = provider
        self._kubeconfig = lab.cluster.kubeconfig
        self._folder = lab.new_folder("traefik")
        self._process: Process | None = None
        # Without a default certificate, Traefik makes an RSA key at every change.
        certificate, key = pki.server("default.test").write(self._folder / "default")
        store = {"defaultCertificate": {"certFile": str(certificate), "keyFile": str(key)}}
        (self._folder / "tls.yaml").write_text(json.dumps({"tls": {"stores": {"default": store}}}))

    def launch(self) -> Process:
        command = [
            tools.traefik(),
            f"--entryPoints.web.address=:{self.proxy.http_port}",
            "--entryPoints.web.asDefault=true",  # Or it would build each plain route for both ports.
            f"--entryPoints.websecure.address=:{self.proxy.https_port}",
            f"--providers.{self._provider}=true",
            "--providers.providersThrottleDuration=1ms",  # The default is 2 s.
            f"--providers.file.filename={self._folder / 'tls.yaml'}",
            "--global.checkNewVersion=false",
            "--global.sendAnonymousUsage=false",
        ]
        self._process = Process(command, self._folder / "traefik.log", {"KUBECONFIG": str(self._kubeconfig)})
        return self._process

    def pids(self) -> dict[str, list[int]]:
        assert self._process
        return {"traefik": [self._process.pid]}

    def close(self) -> None:
        if self._process:
            self._process.stop()
