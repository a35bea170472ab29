"""One Kubernetes namespace, and the things people put in it."""

from collections.abc import Mapping, Sequence

from harness import manifests, network, wait
from harness.api import Api, Object
from harness.pki import Identity


class Tenant:
    def __init__(self, api: Api, name: str) -> None:
        self.name = name
        self.host = f"{name}.test"
        self._api = api
        self._owned: dict[tuple[str, str], Object] = {}
        api.create(manifests.namespace(name))

    def apply(self, obj: Object) -> Object:
        stored = self._api.apply(obj)
        self._owned[obj["kind"], obj["metadata"]["name"]] = obj
        return stored

    def delete(self, kind: str, name: str) -> None:
        self._api.delete(self._owned.pop((kind, name)))

    def clear(self) -> None:
        """Deletes all that was applied, newest first. Deleting the namespace wouldn't, with no controller manager."""
        for kind, name in reversed(list(self._owned)):
            self.delete(kind, name)

    def app(self, name: str = "web") -> str:
        """Makes a Service with one pod, and returns the pod's address."""
        self.apply(manifests.service(self.name, name))
        return self.move(name)

    def endpoints(
        self, service: str, *endpoints: str | Object, ports: Mapping[str, int] | None = None, suffix: str = "1"
    ) -> None:
        self.apply(manifests.endpoint_slice(self.name, service, endpoints, ports, suffix))

    def move(self, service: str = "web") -> str:
        """Replaces a Service's pods by a new one, and returns its address."""
        pod = network.new_pod()
        self.endpoints(service, pod)
        return pod

    def ingress(
        self,
        name: str,
        *rules: Object,
        default_backend: str | None = None,
        tls: Mapping[str, Sequence[str]] | None = None,
        class_name: str | None = manifests.CLASS,
    ) -> Object:
        return self.apply(
            manifests.ingress(self.name, name, *rules, default_backend=default_backend, tls=tls, class_name=class_name)
        )

    def expose(self, service: str = "web", host: str | None = None, *, secret: str | None = None) -> Object:
        """Sends all of a host, by default the tenant's, to a Service, by an Ingress named after that."""
        host = host or self.host
        rule = manifests.rule(host, manifests.path("/", service))
        return self.ingress(service, rule, tls={secret: [host]} if secret else None)

    def site(self, name: str = "web", host: str | None = None, *, secret: str | None = None) -> str:
        """`app`, then `expose`."""
        pod = self.app(name)
        self.expose(name, host, secret=secret)
        return pod

    def secret(self, name: str, identity: Identity) -> None:
        self.apply(manifests.tls_secret(self.name, name, identity.certificate_pem, identity.key_pem))

    def warnings(self, kind: str, name: str) -> list[str]:
        """The messages of an object's Warning Events."""
        return [
            event["message"]
            for event in self._api.items("v1", "Event", self.name)
            if (event["type"], event["involvedObject"]["kind"], event["involvedObject"]["name"])
            == ("Warning", kind, name)
        ]

    def wait_for_warning(self, kind: str, name: str, text: str) -> None:
        wait.until(
            lambda: self.warnings(kind, name),
            lambda messages: any(text in message for message in messages),
            what=f"a Warning Event on {kind} {name} that holds {text!r}",
        )
