"""The controllers' tokens, in files as the kubelet mounts them."""

import itertools
from contextlib import closing

from harness import manifests, rbac, wait
from harness.api import Api, ApiError
from harness.cluster import Cluster
from harness.fleet import Fleet
from harness.tactile import Controller


class Tokens:
    """The shortest token lasts ten minutes, so each is bound to a Secret, and expires with that."""

    def __init__(self, cluster: Cluster, fleet: Fleet) -> None:
        self._cluster, self._home = cluster, fleet.home
        self._numbers = itertools.count()
        self._anchors: dict[str, str] = {}
        for controller in fleet.controllers:
            self.renew(controller)
            cluster.write_kubeconfig(controller.kubeconfig, {"tokenFile": str(controller.scratch / "token")})

    def renew(self, controller: Controller) -> None:
        anchor = self._anchors[controller.name] = f"anchor{next(self._numbers)}"
        self._home.apply(manifests.manifest("v1", "Secret", self._home.name, anchor))
        bound_to = {"apiVersion": "v1", "kind": "Secret", "name": anchor}
        fresh = controller.scratch / "token.new"
        fresh.write_text(rbac.token(self._cluster.api, self._home.name, controller.name, bound_to))
        fresh.replace(controller.scratch / "token")

    def expire(self, controller: Controller) -> None:
        """Returns once the API server, which remembers a good token for 10 s, refuses it."""

        def status() -> int:
            try:
                api.request("GET", "/version")
            except ApiError as error:
                return error.status
            return 200

        self._home.delete("Secret", self._anchors[controller.name])
        token = (controller.scratch / "token").read_text()
        with closing(Api(f"127.0.0.1:{self._cluster.port}", self._cluster.authority.certificate_pem, token)) as api:
            wait.equal(status, 401)
