"""Service accounts with just the rights that a program's own manifests ask for."""

import json
from functools import cache

import yaml

from harness import manifests, tools
from harness.api import Api, Object, collection_path
from harness.tenant import Tenant


@cache
def _installation(namespace: str) -> list[Object]:
    return list(yaml.safe_load_all(tools.output(tools.tactile(), "manifests", "--namespace", namespace)))


def grant(api: Api, home: Tenant, account: str) -> str:
    """Makes a service account with the rights of a controller with the bundled libraries, and returns its token."""
    home.apply(manifests.manifest("v1", "ServiceAccount", home.name, account))
    for obj in _installation(home.name):
        if obj["kind"].endswith("Role"):
            home.apply(obj)
        elif obj["kind"].endswith("Binding"):
            metadata = obj["metadata"] | {"name": f"{home.name}-{account}"}
            home.apply(obj | {"metadata": metadata, "subjects": [obj["subjects"][0] | {"name": account}]})
    return token(api, home.name, account)


def token(api: Api, namespace: str, account: str, bound_to: Object | None = None) -> str:
    """One that is bound to an object ends with it."""
    spec = {"expirationSeconds": 86400, "boundObjectRef": bound_to}
    path = f"{collection_path('v1', 'ServiceAccount', namespace)}/{account}/token"
    return str(json.loads(api.request("POST", path, {"spec": spec}))["status"]["token"])
