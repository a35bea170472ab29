"""The controllers under test, behind one interface. Neither logs requests or writes status."""

import json
from typing import Protocol

from harness import manifests, network, pki, tools
from harness.client import Proxy
from harness.lab import Lab
from harness.process import Process
from harness.tactile import Tactile


class Contender(Protocol):
    """Making one prepares its files; `launch` is what a cold start times."""

    name: str
    controller: str
    proxy: Proxy

    def launch(self) -> Process: ...

    def pids(self) -> dict[str, list[int]]:
        """All its processes, by program."""
        ...

    def close(self) -> None: ...


class TactileContender:
    name = "Tactile"
    controller = manifests.CONTROLLER

    def __init__(self, lab: Lab) -> None:
        self._tactile = Tactile(lab)
        self.proxy = self._tactile.proxy

    def launch(self) -> Process:
        self._tactile.launch({"templatingSettings": {"extraContext": {"accessLog": False}}})
        return self._tactile.process

    def pids(self) -> dict[str, list[int]]:
        haproxy = self._tactile.haproxy.processes()
        return {"tactile": [self._tactile.process.pid], "haproxy": [haproxy.master, *haproxy.workers]}

    def close(self) -> None:
        self._tactile.close()


class TraefikContender:
    name = "Traefik"
    controller = "traefik.io/ingress-controller"

    def __init__(self, lab: Lab) -> None:
        self.proxy = Proxy(network.new_port(), network.new_port())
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
            "--providers.kubernetesIngress=true",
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
