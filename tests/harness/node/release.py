"""One installation of the chart."""

import json
import subprocess
from collections.abc import Callable

from harness import manifests, tools, wait
from harness.api import Object
from harness.chart import CHART
from harness.client import Proxy, Reply
from harness.node.cluster import PodCluster, unique
from harness.process import tail

IMAGE = tools.ROOT / "build/images/tactile.tar"
_IN_A_ROW = 40


class Release:
    """It has a namespace of its own, at the `restricted` Pod Security level."""

    def __init__(self, cluster: PodCluster, name: str = "tactile") -> None:
        if not IMAGE.exists():
            raise FileNotFoundError(f"{IMAGE} is missing: run `make image`")
        self.name = name
        self.full_name = name if "tactile" in name else f"{name}-tactile"  # Its objects' names start with this.
        self.namespace = unique(name)
        self._cluster = cluster
        self._earlier_definitions = self._definitions()
        cluster.load_image(IMAGE)
        cluster.restrict(self.namespace)

    def install(
        self, values: Object | None = None, *flags: str, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Waits until it is ready."""
        return self._deploy("install", values, flags, check)

    def upgrade(
        self, values: Object | None = None, *flags: str, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """`values` replace the earlier ones. Old pods may still be stopping afterwards."""
        return self._deploy("upgrade", values, flags, check)

    def uninstall(self) -> None:
        self._cluster.helm("uninstall", self.name, "--namespace", self.namespace, "--ignore-not-found", "--wait")

    def close(self) -> None:
        """Also removes what Helm leaves: the namespace, and definitions that came with this release."""
        self.uninstall()
        self.kubectl("delete", "pods", "--all", "--now")  # Or the namespace would wait out their grace period.
        self._cluster.api.delete(manifests.namespace(self.namespace))
        for name in self._definitions() - self._earlier_definitions:
            self._cluster.kubectl("delete", name)

    def kubectl(self, *arguments: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        """In its namespace."""
        return self._cluster.kubectl("--namespace", self.namespace, *arguments, stdin=stdin, check=check)

    def get(self, api_version: str, kind: str, suffix: str = "") -> Object:
        """One of its objects, by what follows the full name, such as "-proxy"."""
        return self._cluster.api.get(manifests.manifest(api_version, kind, self.namespace, self.full_name + suffix))

    def pods(self, component: str) -> list[Object]:
        """Of "controller" or "proxy". Includes those that are stopping."""
        selector = f"app.kubernetes.io/instance={self.name},app.kubernetes.io/component={component}"
        return self._cluster.pods(self.namespace, selector)

    def leader(self) -> str:
        """The name of the pod that holds the Lease, if any does."""
        return str(self.get("coordination.k8s.io/v1", "Lease", "-leader")["spec"].get("holderIdentity") or "")

    @property
    def proxy(self) -> Proxy:
        """By the load balancer, or by the node of a proxy pod if the Service is a NodePort."""
        service = self.get("v1", "Service")
        if service["spec"]["type"] == "NodePort":
            field, address = "nodePort", self.pods("proxy")[0]["status"]["hostIP"]
        else:
            entry = service["status"]["loadBalancer"]["ingress"][0]
            field, address = "port", entry.get("ip") or entry["hostname"]
        ports = {port["name"]: port[field] for port in service["spec"]["ports"]}
        return Proxy(ports["http"], ports["https"], address)

    def wait_until_served(self, host: str, service: str, path: str = "/") -> None:
        """Waits until every proxy pod sends that request to a tenant's Service."""
        self.wait_for_replies(host, path, lambda reply: reply.status == 200 and reply.echo["service"] == service)

    def wait_for_replies(self, host: str, path: str, accept: Callable[[Reply], bool]) -> None:
        """The Service picks a pod at random for each connection, so it takes many in a row to hear from all."""
        proxy = self.proxy

        def first_wrong() -> Reply | None:
            replies = (proxy.get(host, path) for _ in range(_IN_A_ROW))
            return next((reply for reply in replies if not accept(reply)), None)

        wait.until(first_wrong, lambda wrong: not wrong, what=f"every proxy to serve {host}{path}", timeout=60)

    def report(self) -> str:
        """The states of its pods, and the ends of their logs."""
        parts = [self._cluster.describe(self.namespace)]
        for pod in self.kubectl("get", "pods", "--output=name", check=False).stdout.split():
            parts.append(f"{pod}:\n{tail(self.kubectl('logs', pod, check=False).stdout)}\n")
        return "\n".join(parts)

    def _deploy(
        self, verb: str, values: Object | None, flags: tuple[str, ...], check: bool
    ) -> subprocess.CompletedProcess[str]:
        image = "--set=image.repository=localhost/tactile,image.tag=dev"
        arguments = (
            verb,
            self.name,
            CHART,
            "--namespace",
            self.namespace,
            image,
            "--values=-",
            "--wait",
            "--timeout=3m",
        )
        return self._cluster.helm(*arguments, *flags, stdin=json.dumps(values or {}), check=check)

    def _definitions(self) -> set[str]:
        names = self._cluster.kubectl("get", "customresourcedefinitions", "--output=name").stdout.split()
        return {name for name in names if name.endswith(".tactile.dev")}
