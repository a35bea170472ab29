"""The Gateway API: its definitions, from its Go module, and builders of its objects."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from harness import manifests, tools, wait
from harness.api import Api, Object

VERSION = "gateway.networking.k8s.io/v1"
CONTROLLER = "tactile.dev/gateway-controller"


def definitions() -> list[Path]:
    """Leaves out the admission policy beside them, and the kinds that are still in another group."""
    files = (tools.gateway_api("api") / "config/crd/standard").glob("gateway.networking.k8s.io_*.yaml")
    return sorted(file for file in files if "_vap_" not in file.name)


def install(api: Api) -> None:
    stored = [api.apply(yaml.load(file.read_text(), yaml.CSafeLoader)) for file in definitions()]
    wait.until(lambda: [api.items(VERSION, each["spec"]["names"]["kind"]) for each in stored], what="the definitions")


def gateway_class(controller: str = CONTROLLER) -> Object:
    return manifests.manifest(VERSION, "GatewayClass", None, manifests.CLASS, spec={"controllerName": controller})


def listener(port: int, protocol: str = "HTTP", secret: str | None = None, **fields: object) -> Object:
    tls = {"tls": {"certificateRefs": [{"name": secret}]}} if secret else {}
    return {"name": f"{protocol.lower()}-{port}", "port": port, "protocol": protocol, **tls, **fields}


def gateway(namespace: str, name: str, *listeners: Object, **spec: object) -> Object:
    fields = {"gatewayClassName": manifests.CLASS, "listeners": list(listeners), **spec}
    return manifests.manifest(VERSION, "Gateway", namespace, name, spec=fields)


def backend(service: str, **fields: object) -> Object:
    return {"name": service, "port": 80, **fields}


def rule(*services: str | Object, **fields: object) -> Object:
    return {"backendRefs": [backend(each) if isinstance(each, str) else each for each in services], **fields}


def route(
    namespace: str, name: str, *rules: Object, parent: str = "edge", hosts: Sequence[str] = (), kind: str = "HTTPRoute"
) -> Object:
    spec = {"parentRefs": [{"name": parent}], "rules": list(rules)} | ({"hostnames": list(hosts)} if hosts else {})
    return manifests.manifest(VERSION, kind, namespace, name, spec=spec)


def pairs(values: Mapping[str, str]) -> list[Object]:
    return [{"name": name, "value": value} for name, value in values.items()]


def filter_of(kind: str, **fields: object) -> Object:
    field = {"URLRewrite": "urlRewrite", "CORS": "cors"}.get(kind, kind[0].lower() + kind[1:])
    return {"type": kind, field: fields}


def reasons(status: Object) -> dict[str, str]:
    """Of its conditions, by type."""
    return {condition["type"]: condition["reason"] for condition in status.get("conditions", [])}
