"""Cluster DNS. It knows no name outside the cluster."""

from harness import manifests
from harness.api import Api, Object
from harness.node import images, layout

_NAMESPACE = "kube-system"
_NAME = "coredns"
_RBAC = "rbac.authorization.k8s.io"


def deploy(api: Api) -> Object:
    """Returns the Deployment."""
    role = {"apiGroup": _RBAC, "kind": "ClusterRole", "name": "view"}
    account = {"kind": "ServiceAccount", "namespace": _NAMESPACE, "name": "default"}
    api.apply(manifests.manifest(f"{_RBAC}/v1", "ClusterRoleBinding", None, _NAME, roleRef=role, subjects=[account]))

    ports = [{"name": each.lower(), "protocol": each, "port": 53, "targetPort": 5353} for each in ("UDP", "TCP")]
    spec = {"clusterIP": layout.DNS_SERVICE, "selector": {"app": _NAME}, "ports": ports}
    api.apply(manifests.manifest("v1", "Service", _NAMESPACE, _NAME, spec=spec))

    probe = {"httpGet": {"path": "/ready", "port": 8181}, "periodSeconds": 1}
    return api.apply(manifests.deployment(_NAMESPACE, _NAME, {"image": images.coredns().name, "readinessProbe": probe}))
