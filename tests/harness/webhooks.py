"""Admission webhooks that the API server reaches on loopback."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from harness import network, pki, tools, wait
from harness.api import Api, ApiError, Object
from harness.client import Proxy
from harness.lab import Lab
from harness.process import Process
from harness.tactile import Controller


class Serving:
    """A port, and a folder with what a webhook needs to serve on it."""

    def __init__(self, lab: Lab) -> None:
        self.folder = lab.new_folder("webhook")
        self.port = network.new_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.authority_file = self.folder / "ca.crt"
        self._authority = pki.authority("webhook")
        self.authority_file.write_text(self._authority.certificate_pem)
        (self.folder / "token").write_text(secrets.token_hex(32) + "\n")
        self.renew()

    def renew(self) -> pki.Identity:
        identity = pki.server("127.0.0.1", issuer=self._authority)
        (self.folder / "tls.key").write_text(identity.key_pem)
        (self.folder / "tls.crt").write_text(identity.certificate_pem)
        return identity

    def equip(self, controller: Controller) -> None:
        controller.options |= {"--cert-dir": self.folder, "--webhook-port": self.port}

    def tactile_registration(self, namespace: str, config: Path | None = None) -> Object:
        options = ["--namespace", namespace, "--cert-dir", self.folder, "--webhook-url", self.url]
        text = tools.output(tools.tactile(), "manifests", *options, *(["--config", config] if config else []))
        return dict(list(yaml.safe_load_all(text))[-1])


def denial(api: Api, obj: Object) -> str:
    """What a dry run of applying it is refused with; empty if it isn't."""
    try:
        api.apply(obj, dry_run=True)
    except ApiError as error:
        return str(error)
    return ""


@contextmanager
def registered(api: Api, registration: Object, bad: Object) -> Iterator[None]:
    """The API server takes a moment to follow a registration. `bad` is an object that shows whether it has."""
    api.apply(registration)
    try:
        wait.until(lambda: denial(api, bad), lambda text: "denied the request" in text, what="the webhook")
        yield
    finally:
        api.delete(registration)
        wait.equal(lambda: denial(api, bad), "")


class LibraryProgram:
    """A controller that is built on the library."""

    def __init__(self, lab: Lab, binary: Path) -> None:
        self.binary = binary
        self._cluster = lab.cluster
        self.serving = Serving(lab)
        self.kubeconfig = lab.cluster.kubeconfig
        self.probes = Proxy(network.new_port(), 0)

    def manifests(self, *options: object) -> str:
        return tools.output(self.binary, "manifests", *options)

    def install(self) -> None:
        """Its definitions."""
        text = self.manifests()
        self._cluster.kubectl("apply", "--server-side", "-f-", stdin=text)
        self._cluster.kubectl("wait", "--for=condition=Established", "-f-", stdin=text)

    def local_manifests(self) -> list[Object]:
        """The definition, and the registration."""
        text = self.manifests("--webhook-url", self.serving.url, "--ca-file", self.serving.authority_file)
        return list(yaml.safe_load_all(text))

    def launch(self, *options: object) -> Process:
        command = [self.binary, "run", "--kubeconfig", self.kubeconfig, "--probe-port", self.probes.http_port]
        command += ["--webhook-port", self.serving.port, "--cert-dir", self.serving.folder]
        return Process([*command, *options], self.serving.folder / "controller.log")

    def start(self, *options: object) -> Process:
        process = self.launch(*options)
        process.wait_until(lambda: self.probes.get("localhost", "/readyz").status == 200, "it is ready")
        return process
