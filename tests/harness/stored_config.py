"""A configuration that lives in the cluster."""

import json

from harness import manifests, tools, wait
from harness.api import Object, collection_path
from harness.cluster import Cluster

CONFIG_MAP = "ConfigMap"
CUSTOM_RESOURCE = "HAProxyTemplateConfig"
_API_VERSIONS = {CONFIG_MAP: "v1", CUSTOM_RESOURCE: "tactile.dev/v1alpha1"}


def install_definition(cluster: Cluster) -> None:
    cluster.kubectl("apply", "--server-side", "-f-", stdin=tools.output(tools.tactile(), "manifests"))
    path = collection_path(_API_VERSIONS[CUSTOM_RESOURCE], CUSTOM_RESOURCE)
    wait.until(lambda: cluster.api.request("GET", path), what=f"the kind {CUSTOM_RESOURCE}")


class StoredConfig:
    def __init__(self, cluster: Cluster, namespace: str, kind: str = CONFIG_MAP) -> None:
        self.kind = kind
        self.name = "tactile"
        self.reference = f"{kind.lower()}/{namespace}/{self.name}"
        self._api = cluster.api
        self._object = manifests.manifest(_API_VERSIONS[kind], kind, namespace, self.name)

    @staticmethod
    def text(spec: Object) -> str:
        """What a ConfigMap holds for a spec."""
        return json.dumps(spec, indent=2)

    def manifest(self, spec: Object, version: str | None = None) -> Object:
        """`version` is that of the Tactile that it is meant for."""
        content: Object = {"data": {"config": self.text(spec)}} if self.kind == CONFIG_MAP else {"spec": spec}
        labels = {"app.kubernetes.io/version": version} if version else {}
        return self._object | content | {"metadata": self._object["metadata"] | {"labels": labels}}

    def write(self, spec: Object, version: str | None = None) -> None:
        self._api.apply(self.manifest(spec, version))

    def delete(self) -> None:
        self._api.delete(self._object)

    def wait_for_verdict(self, status: str) -> Object:
        """Returns the condition Ready, once it has that status for the latest spec."""

        def verdict() -> Object:
            stored = self._api.get(self._object)
            current = ("Ready", stored["metadata"]["generation"])
            conditions = stored.get("status", {}).get("conditions", [])
            return next((each for each in conditions if (each["type"], each.get("observedGeneration")) == current), {})

        return wait.until(verdict, lambda found: found.get("status") == status, what=f"Ready to be {status}")
