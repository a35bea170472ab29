"""Applies an Ingress, requests it, scales it and rotates its certificate, each with its time and reload count."""

import argparse
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from harness import manifests, network, pki, wait
from harness.api import Object
from harness.client import Http1, Proxy
from harness.lab import Lab, open_lab
from harness.tactile import Tactile

NAMESPACE = "default"
HOST = "shop.localhost"  # curl resolves every name under localhost by itself.

SHELL_HINTS = f"""
This shell is inside the demo's private network; `exit` ends it all. Try:

  kubectl get ingress,service,endpointslice
  curl https://{HOST}/
  kubectl create ingress blog --class tactile --rule 'blog.localhost/*=shop:80'
  curl http://blog.localhost/
  cat run/haproxy.cfg run/maps/routes.map tactile.log

No controller manager runs, so edit EndpointSlices yourself. Any address in {network.PODS} answers on port 8080.
"""


class Tour:
    def __init__(self, lab: Lab, tactile: Tactile) -> None:
        self._api = lab.cluster.api
        self._tactile = tactile
        self._proxy = tactile.proxy
        self._authority = pki.authority("Tactile demo")
        self._pods = [network.new_pod() for _ in range(3)]
        authority_file, _ = self._authority.write(lab.folder / "demo-authority")
        self.environment = lab.cluster.environment() | {"CURL_CA_BUNDLE": str(authority_file)}

    def run(self) -> None:
        self._api.create(manifests.service(NAMESPACE, "shop"))
        self._api.create(manifests.endpoint_slice(NAMESPACE, "shop", self._pods[:1]))
        self._api.create(self._secret(self._new_identity()))
        print(f"\n{'':<56}{'time':>9}{'reloads':>9}")
        self._apply()
        self._request()
        self._scale()
        self._rotate()
        print("\nA change is timed from just before its API write to the first right answer through HAProxy.")

    def _apply(self) -> None:
        rule = manifests.rule(HOST, manifests.path("/", "shop"))
        before = self._proxy.get(HOST).status
        with self._step(f"Apply an Ingress for {HOST}"):
            self._api.create(manifests.ingress(NAMESPACE, "shop", rule, tls={"shop": [HOST]}))
            self._proxy.wait_for({HOST: self._pods[0]})
        print(f"    {before} before; now pod {self._pods[0]} answers")

    def _request(self) -> None:
        url = f"https://{HOST}/basket"
        command = ["curl", "--silent", "--show-error", "--fail", "--output", "/dev/null", url]
        command += ["--write-out", "HTTP/%{http_version} %{http_code}, certificate verified"]
        with self._step(f"Request {url} with curl"):
            answer = subprocess.run(command, env=self.environment, check=True, stdout=subprocess.PIPE, text=True)
        print(f"    {answer.stdout}")

    def _scale(self) -> None:
        with closing(Http1(self._proxy)) as client:
            with self._step(f"Scale it from 1 pod to {len(self._pods)}"):
                self._api.replace(manifests.endpoint_slice(NAMESPACE, "shop", self._pods))
                wait.until(lambda: client.request(HOST).outcome in self._pods[1:], what="a new pod")
            answers = [client.request(HOST).outcome for _ in range(60)]
        print("    60 requests: " + ", ".join(f"{answers.count(pod)} to {pod}" for pod in self._pods))

    def _rotate(self) -> None:
        old, new = self._proxy.certificate(HOST), self._new_identity()
        secret = self._secret(new)
        with self._step("Rotate its certificate"):
            self._api.replace(secret)
            self._proxy.wait_for_certificate(HOST, new.certificate)
        print(f"    serial {f'{old.serial_number:x}':.8}... is now {f'{new.certificate.serial_number:x}':.8}...")

    def _new_identity(self) -> pki.Identity:
        return pki.server(HOST, issuer=self._authority)

    def _secret(self, identity: pki.Identity) -> Object:
        return manifests.tls_secret(NAMESPACE, "shop", identity.certificate_pem, identity.key_pem)

    @contextmanager
    def _step(self, title: str) -> Iterator[None]:
        reloads = self._tactile.haproxy.reloads
        start = time.perf_counter()
        yield
        milliseconds = (time.perf_counter() - start) * 1000
        print(f"{title:<56}{milliseconds:>6.1f} ms{self._tactile.haproxy.reloads - reloads:>9}")


def open_shell(tactile: Tactile, environment: dict[str, str]) -> None:
    print(SHELL_HINTS, flush=True)
    # Ctrl-C is the shell's now. A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    subprocess.run(["bash", "--norc"], cwd=tactile.scratch, env=environment | {"PS1": "demo$ "}, check=False)


def main() -> None:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("--shell", action="store_true", help="then open a shell there, with kubectl and curl")
    arguments = parser.parse_args()

    print("Starting etcd and kube-apiserver in a private network...", flush=True)
    with open_lab() as lab, closing(Tactile(lab, proxy=Proxy(80, 443))) as tactile:
        print(f"Starting Tactile with HAProxy {tactile.series}...", flush=True)
        lab.cluster.api.create(manifests.ingress_class())
        tactile.start()
        tour = Tour(lab, tactile)
        try:
            tour.run()
        except Exception:
            print(f"\nTactile's log:\n{tactile.log_tail()}")
            raise
        if arguments.shell:
            open_shell(tactile, tour.environment)


if __name__ == "__main__":
    main()
