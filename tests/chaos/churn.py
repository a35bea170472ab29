"""A stream of changes to a few sites, which goes on through any fault of the control plane."""

import base64
import hashlib
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness import manifests, network, pki, wait
from harness.api import ApiError, Object
from harness.cluster import Cluster

NAMESPACE = "churn"
_SITES = 12
_PAUSE = 0.04
_NGINX = "nginx.ingress.kubernetes.io"


@dataclass
class Site:
    """What was last asked of the API server."""

    name: str
    # Its /admin is then always closed to this host, whatever else it serves.
    guarded: bool
    pod: str = ""
    identity: pki.Identity | None = None
    exposed: bool = False

    @property
    def host(self) -> str:
        return f"{self.name}.test"


class Churn:
    def __init__(self, cluster: Cluster, dice: random.Random) -> None:
        self.sites = [Site(f"site{number}", guarded=number % 3 == 0) for number in range(_SITES)]
        self.writes = 0
        self._api, self._dice = cluster.connect(), dice
        self._api.create(manifests.namespace(NAMESPACE))
        for site in self.sites:
            self._write(manifests.service(NAMESPACE, site.name))
            for change in (self._move, self._renew, self._guard, self._toggle):
                change(site)

    def protected_urls(self) -> list[tuple[str, str]]:
        return [(site.host, "/admin") for site in self.sites if site.guarded]

    @contextmanager
    def running(self) -> Iterator[None]:
        """On leaving, its last write has been stored."""

        def run() -> None:
            while not stopping.wait(self._dice.uniform(0, 2 * _PAUSE)):
                change = self._dice.choice((self._move, self._move, self._renew, self._guard, self._toggle))
                change(self._dice.choice(self.sites))
            finished.set()

        stopping, finished = threading.Event(), threading.Event()
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            self.advance(2)
            yield
        finally:
            stopping.set()
        thread.join()
        assert finished.is_set(), "the churn broke off"

    def advance(self, writes: int) -> None:
        goal = self.writes + writes
        wait.until(lambda: self.writes >= goal, what="the churn to advance", timeout=120)

    def _move(self, site: Site) -> None:
        site.pod = network.new_pod()
        self._write(manifests.endpoint_slice(NAMESPACE, site.name, [site.pod]))

    def _renew(self, site: Site) -> None:
        site.identity = pki.server(site.host)
        self._write(manifests.tls_secret(NAMESPACE, site.name, site.identity.certificate_pem, site.identity.key_pem))

    def _toggle(self, site: Site) -> None:
        site.exposed = not site.exposed
        rule = manifests.rule(site.host, manifests.path("/", site.name))
        ingress = manifests.ingress(NAMESPACE, site.name, rule, tls={site.name: [site.host]})
        self._write(ingress, remove=not site.exposed)

    def _guard(self, site: Site) -> None:
        """Swaps one protection for another: an allowlist, a password, or one that can't be applied."""
        if not site.guarded:
            return
        users = f"{site.name}-users"
        digest = base64.b64encode(hashlib.sha1(self._dice.randbytes(8)).digest()).decode()
        data = {"auth": manifests.encode(f"admin:{{SHA}}{digest}")}
        self._write(manifests.manifest("v1", "Secret", NAMESPACE, users, data=data), self._dice.random() < 0.2)
        protections = (
            {"whitelist-source-range": f"192.0.2.{self._dice.randrange(256)}"},
            {"auth-type": "basic", "auth-secret": users},
            {"whitelist-source-range": "no network"},
        )
        annotations = {f"{_NGINX}/{key}": value for key, value in self._dice.choice(protections).items()}
        rule = manifests.rule(site.host, manifests.path("/admin", site.name))
        self._write(manifests.annotated(manifests.ingress(NAMESPACE, f"{site.name}-admin", rule), annotations))

    def _write(self, obj: Object, remove: bool = False) -> None:
        def stored() -> bool:
            try:
                self._api.delete(obj) if remove else self._api.apply(obj)
            except ApiError as error:
                if error.status != 404 or not remove:
                    raise
            return True

        wait.until(stored, what=f"the write of {obj['kind']} {obj['metadata']['name']}", timeout=120)
        self.writes += 1
