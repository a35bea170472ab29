"""Gives LoadBalancer Services their addresses. kube-proxy does the rest."""

from contextlib import suppress
from ipaddress import ip_network

from harness.api import Api, ApiError
from harness.node import layout


class Balancer:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._addresses = ip_network(layout.LOAD_BALANCERS).hosts()

    def assign(self) -> None:
        for service in self._api.items("v1", "Service"):
            spec = service["spec"]
            if (
                spec["type"] == "LoadBalancer"
                and "loadBalancerClass" not in spec
                and not service["status"]["loadBalancer"]
            ):
                status = {"loadBalancer": {"ingress": [{"ip": str(next(self._addresses))}]}}
                with suppress(ApiError):  # It may be gone. If not, the next round tries again.
                    self._api.patch_status(service | {"apiVersion": "v1", "kind": "Service"}, status)
