"""Gives LoadBalancer Services their addresses. kube-proxy does the rest."""

from contextlib import suppress
from ipaddress import ip_address, ip_network

from harness.api import Api, ApiError, Object
from harness.node import layout


class Balancer:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._pool = ip_network(layout.LOAD_BALANCERS)
        self._addresses = self._pool.hosts()

    def assign(self) -> None:
        for service in self._api.items("v1", "Service"):
            if service["spec"]["type"] != "LoadBalancer" or "loadBalancerClass" in service["spec"]:
                continue
            held = [entry["ip"] for entry in service["status"]["loadBalancer"].get("ingress", [])]
            if (wanted := self._wanted(service, held)) != held:
                status = {"loadBalancer": {"ingress": [{"ip": address} for address in wanted]}}
                with suppress(ApiError):  # It may be gone. If not, the next round tries again.
                    self._api.patch_status(service | {"apiVersion": "v1", "kind": "Service"}, status)

    def _wanted(self, service: Object, held: list[str]) -> list[str]:
        if asked := service["spec"].get("loadBalancerIP"):
            return [asked] if ip_address(asked) in self._pool else []
        return held or [str(next(self._addresses))]
