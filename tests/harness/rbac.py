"""The least that a controller with the bundled libraries must be allowed."""

import json

from harness import manifests
from harness.api import Api, Object, collection_path
from harness.tenant import Tenant

_GROUP = "rbac.authorization.k8s.io"


def _rule(group: str, resources: str, verbs: str, *names: str) -> Object:
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split(), "resourceNames": list(names)}


_EVERYWHERE = [
    _rule("", "services", "list watch"),
    _rule("", "secrets", "get list watch"),
    _rule("", "events", "create patch"),
    _rule("discovery.k8s.io", "endpointslices", "list watch"),
    _rule("networking.k8s.io", "ingresses ingressclasses", "list watch"),
    _rule("networking.k8s.io", "ingresses/status", "patch"),
]
_AT_HOME = [
    _rule("", "pods", "list watch"),
    _rule("", "configmaps", "list watch", "tactile"),
    _rule("", "configmaps", "get"),
    _rule("", "secrets", "create"),
    _rule("", "secrets", "patch", "tactile-state"),
    _rule("coordination.k8s.io", "leases", "create"),
    _rule("coordination.k8s.io", "leases", "get list watch update", "tactile-leader"),
    _rule("tactile.dev", "haproxytemplateconfigs", "list watch", "tactile"),
    _rule("tactile.dev", "haproxytemplateconfigs/status", "patch", "tactile"),
]


def grant(api: Api, home: Tenant, account: str) -> str:
    """Makes a service account with those rights, and returns its token."""
    home.apply(manifests.manifest("v1", "ServiceAccount", home.name, account))
    name = f"{home.name}-{account}"
    subjects = [{"kind": "ServiceAccount", "namespace": home.name, "name": account}]
    for kind, namespace, rules in (("ClusterRole", None, _EVERYWHERE), ("Role", home.name, _AT_HOME)):
        role = {"apiGroup": _GROUP, "kind": kind, "name": name}
        home.apply(manifests.manifest(f"{_GROUP}/v1", kind, namespace, name, rules=rules))
        home.apply(
            manifests.manifest(f"{_GROUP}/v1", f"{kind}Binding", namespace, name, roleRef=role, subjects=subjects)
        )
    path = f"{collection_path('v1', 'ServiceAccount', home.name)}/{account}/token"
    return str(json.loads(api.request("POST", path, {"spec": {"expirationSeconds": 86400}}))["status"]["token"])
