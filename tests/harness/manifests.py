"""Builders of Kubernetes objects."""

import base64
from collections.abc import Mapping, Sequence

from harness.api import Object
from harness.echo import PORT

CLASS = "tactile"
CONTROLLER = "tactile.dev/ingress-controller"


def encode(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def manifest(api_version: str, kind: str, namespace: str | None, name: str, **fields: object) -> Object:
    metadata = {"name": name, "namespace": namespace} if namespace else {"name": name}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def annotated(obj: Object, annotations: Mapping[str, str]) -> Object:
    return obj | {"metadata": obj["metadata"] | {"annotations": dict(annotations)}}


def namespace(name: str) -> Object:
    return manifest("v1", "Namespace", None, name)


def ingress_class(name: str = CLASS, controller: str = CONTROLLER, *, default: bool = False) -> Object:
    obj = manifest("networking.k8s.io/v1", "IngressClass", None, name, spec={"controller": controller})
    return annotated(obj, {"ingressclass.kubernetes.io/is-default-class": "true"}) if default else obj


def service(namespace: str, name: str, ports: Mapping[str, int] | None = None, **spec: object) -> Object:
    """`ports` maps names to Service ports; by default, http is 80."""
    entries = [{"name": port, "port": number} for port, number in (ports or {"http": 80}).items()]
    return manifest("v1", "Service", namespace, name, spec={"ports": entries, **spec})


def external_service(namespace: str, name: str, target: str) -> Object:
    return service(namespace, name, {"http": PORT}, type="ExternalName", externalName=target)


def endpoint(address: str, **conditions: bool) -> Object:
    return {"addresses": [address], "conditions": conditions}


def endpoint_slice(
    namespace: str,
    service: str,
    endpoints: Sequence[str | Object],
    ports: Mapping[str, int] | None = None,
    suffix: str = "1",
) -> Object:
    """A bare address is a ready endpoint. `ports` maps names to pod ports; by default, http is the echo server's."""
    entries = [endpoint(entry, ready=True) if isinstance(entry, str) else entry for entry in endpoints]
    obj = manifest(
        "discovery.k8s.io/v1",
        "EndpointSlice",
        namespace,
        f"{service}-{suffix}",
        addressType="IPv6" if entries and ":" in entries[0]["addresses"][0] else "IPv4",
        endpoints=entries,
        ports=[{"name": port, "port": number} for port, number in (ports or {"http": PORT}).items()],
    )
    obj["metadata"]["labels"] = {"kubernetes.io/service-name": service}
    return obj


def pod(namespace: str, name: str, labels: Mapping[str, str]) -> Object:
    obj = manifest("v1", "Pod", namespace, name, spec={"containers": [{"name": "main", "image": "unused"}]})
    obj["metadata"]["labels"] = dict(labels)
    return obj


def deployment(namespace: str, name: str, container: Object, replicas: int = 1) -> Object:
    """Its pods have the label app=NAME, and pass the `restricted` Pod Security level."""
    security = {
        "runAsNonRoot": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    template = {
        "metadata": {"labels": {"app": name}},
        "spec": {
            "containers": [{"name": "main", "securityContext": security, **container}],
            "terminationGracePeriodSeconds": 10,  # A namespace takes half of this to go, however quick its pods are.
        },
    }
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return manifest("apps/v1", "Deployment", namespace, name, spec=spec)


def tls_secret(namespace: str, name: str, certificate: str, key: str) -> Object:
    data = {"tls.crt": encode(certificate), "tls.key": encode(key)}
    return manifest("v1", "Secret", namespace, name, type="kubernetes.io/tls", data=data)


def backend(service: str, port: int | str = 80) -> Object:
    return {"service": {"name": service, "port": {"name" if isinstance(port, str) else "number": port}}}


def path(value: str, service: str, kind: str = "Prefix", port: int | str = 80) -> Object:
    return {"path": value, "pathType": kind, "backend": backend(service, port)}


def rule(host: str | None, *paths: Object) -> Object:
    return ({"host": host} if host else {}) | ({"http": {"paths": list(paths)}} if paths else {})


def ingress(
    namespace: str,
    name: str,
    *rules: Object,
    default_backend: str | None = None,
    tls: Mapping[str, Sequence[str]] | None = None,
    class_name: str | None = CLASS,
) -> Object:
    """`tls` maps Secret names to hosts."""
    spec = {
        "ingressClassName": class_name,
        "rules": list(rules),
        "defaultBackend": default_backend and backend(default_backend),
        "tls": [{"secretName": secret, "hosts": list(hosts)} for secret, hosts in (tls or {}).items()],
    }
    return manifest("networking.k8s.io/v1", "Ingress", namespace, name, spec={k: v for k, v in spec.items() if v})


def custom_resource_definition(group: str, kind: str) -> Object:
    """A namespaced kind, version v1, that accepts any content."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", None, f"{plural}.{group}", spec=spec)
