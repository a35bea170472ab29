"""A tenant whose apps are real pods."""

from harness import manifests
from harness.api import Object
from harness.node import app, images
from harness.node.cluster import PodCluster, unique
from harness.tenant import Tenant


class PodTenant(Tenant):
    def __init__(self, cluster: PodCluster) -> None:
        super().__init__(cluster.api, unique("tenant"))
        self.namespace = self.name
        self._cluster = cluster

    def deploy(self, *names: str, replicas: int = 1) -> None:
        """Runs the echo app behind a Service of each name, whose port http is 80, and waits until all are ready."""
        image = images.app()
        self._cluster.load_image(image.archive)
        for name in names:
            container = {
                "image": image.name,
                "env": [{"name": "SERVICE", "value": name}],
                "readinessProbe": {
                    "httpGet": {"path": app.READY_PATH, "port": app.PORT},
                    "periodSeconds": 1,
                    "timeoutSeconds": 5,
                },
            }
            self.apply(manifests.deployment(self.name, name, container, replicas))
            service = manifests.service(self.name, name, selector={"app": name})
            service["spec"]["ports"][0]["targetPort"] = app.PORT
            self.apply(service)
        for name in names:
            self._cluster.wait_for_rollout(self.name, f"deployment/{name}")

    def pods(self, name: str = "web") -> list[Object]:
        return self._cluster.pods(self.name, f"app={name}")

    def report(self) -> str:
        return self._cluster.describe(self.name)

    def close(self) -> None:
        """Its routes are gone at once, while the namespace takes some seconds."""
        self.clear()
        self._api.delete(manifests.namespace(self.name))
